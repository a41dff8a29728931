#include "render/write/document.h"

#include "base/text.h"

#include <string.h>

enum { TERMINAL_WIDTH = 100 };

void document_styled(Out *out, Style style, const char *text) {
    static const char *const codes[] = {"",           "\033[1m",  "\033[2m",
                                        "\033[1;31m", "\033[32m", "\033[33m"};
    bool is_colored = out->color && style != STYLE_PLAIN;
    out_raw(out, is_colored ? codes[style] : "");
    out_text(out, text);
    out_raw(out, is_colored ? "\033[0m" : "");
}

/* A size stays on one line with its unit. */
static bool is_break(const char *text, size_t at) {
    return text[at] == ' ' && !(at > 0 && is_digit(text[at - 1]) && strchr("BKMGT", text[at + 1]));
}

static void write_wrapped(Out *out, Style style, const char *bullet, const char *text) {
    size_t indent = utf8_count(bullet);
    size_t room = TERMINAL_WIDTH - indent;
    out_raw(out, bullet);
    for (size_t left = strlen(text); left > room; left = strlen(text)) {
        size_t cut = room;
        while (cut > 0 && !is_break(text, cut)) {
            cut--;
        }
        cut = cut > 0 ? cut : room + strcspn(text + room, " ");
        if (cut == left) {
            break;
        }
        document_styled(out, style, arena_printf(out->arena, "%.*s", (int)cut, text));
        out_raw(out, "\n");
        out_spaces(out, indent);
        text += cut + 1;
    }
    document_styled(out, style, text);
    out_raw(out, "\n");
}

void document_title(Out *out, const char *text) {
    if (out->dialect == DIALECT_MARKDOWN) {
        out_format(out, "### %s\n\n", text);
    } else {
        document_styled(out, STYLE_FAINT, text);
        out_raw(out, "\n\n");
    }
}

void document_heading(Out *out, const char *text) {
    if (out->dialect == DIALECT_HTML) {
        out_format(out, "<h2>%s</h2>\n", text);
    } else if (out->dialect == DIALECT_MARKDOWN) {
        out_format(out, "#### %s\n\n", text);
    } else {
        document_styled(out, STYLE_BOLD, text);
        out_raw(out, "\n");
    }
}

void document_note(Out *out, const char *text) {
    if (out->dialect == DIALECT_HTML) {
        out_format(out, "<p class=\"sv-note\">%s</p>\n", text);
    } else if (out->dialect == DIALECT_MARKDOWN) {
        out_format(out, "%s\n\n", text);
    } else {
        write_wrapped(out, STYLE_PLAIN, "", text);
        out_raw(out, "\n");
    }
}

void document_warning(Out *out, const char *text) {
    if (out->dialect == DIALECT_HTML) {
        out_format(out, "<p class=\"sv-warning\"><strong>Warning:</strong> %s.</p>\n", text);
    } else if (out->dialect == DIALECT_MARKDOWN) {
        out_format(out, "> **Warning:** %s.\n\n", text);
    } else {
        write_wrapped(out, STYLE_CAUTION, "Warning: ", text);
        out_raw(out, "\n");
    }
}

static void write_html_finding(Out *out, const Statement *finding) {
    out_format(out, "<div class=\"sv-finding\" data-kind=\"%s\"><p>%s</p><ul>",
               finding_kind_name(finding->kind), finding->text);
    for (size_t i = 0; i < finding->evidence.count; i++) {
        out_format(out, "<li>%s</li>", finding->evidence.items[i]);
    }
    if (finding->remedy) {
        out_format(out, "<li><strong>What to do:</strong> %s</li>", finding->remedy);
    }
    out_raw(out, "</ul></div>\n");
}

static void write_markdown_finding(Out *out, const Statement *finding) {
    out_format(out, "**%s**\n\n", finding->text);
    for (size_t i = 0; i < finding->evidence.count; i++) {
        out_format(out, "- %s\n", finding->evidence.items[i]);
    }
    if (finding->remedy) {
        out_format(out, "- **What to do:** %s\n", finding->remedy);
    }
    out_raw(out, finding->evidence.count > 0 || finding->remedy ? "\n" : "");
}

static void write_terminal_finding(Out *out, const Statement *finding) {
    bool is_bad = statement_is_urgent(finding);
    bool is_aside = finding->kind == FINDING_STEPS;
    write_wrapped(out, is_bad ? STYLE_BAD : is_aside ? STYLE_PLAIN : STYLE_BOLD, "", finding->text);
    for (size_t i = 0; i < finding->evidence.count; i++) {
        write_wrapped(out, STYLE_PLAIN, "  - ", finding->evidence.items[i]);
    }
    if (finding->remedy) {
        write_wrapped(out, STYLE_GOOD, "  > ", finding->remedy);
    }
    out_raw(out, "\n");
}

void document_statement(Out *out, const Statement *finding) {
    if (out->dialect == DIALECT_HTML) {
        write_html_finding(out, finding);
    } else if (out->dialect == DIALECT_MARKDOWN) {
        write_markdown_finding(out, finding);
    } else {
        write_terminal_finding(out, finding);
    }
}
