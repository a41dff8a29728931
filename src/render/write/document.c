#include "render/write/document.h"

#include "base/text.h"
#include "render/write/site_text.h"
#include "render/write/wrap.h"

enum { WIDTH_OFF_TERMINAL = 100, NARROWEST_TEXT = 10, PASTE_INDENT = 6, MARKDOWN_CODE_INDENT = 4 };

void document_styled(Out *out, Style style, const char *text) {
    static const char *const codes[] = {"",           "\033[1m",  "\033[2m",
                                        "\033[1;31m", "\033[32m", "\033[33m"};
    bool is_colored = out->color && style != STYLE_PLAIN;
    out_raw(out, is_colored ? codes[style] : "");
    out_text(out, text);
    out_raw(out, is_colored ? "\033[0m" : "");
}

/* The first line is taken to be indented already. A `width` of 0 is no limit. */
static void write_lines(Out *out, Style style, size_t indent, size_t width, const char *text) {
    size_t room = width > indent + NARROWEST_TEXT ? width - indent : NARROWEST_TEXT;
    TextVec lines =
        wrap_lines(out->arena, text, width > 0 ? room : SIZE_MAX, LONG_WORDS_STAY_WHOLE);
    for (size_t i = 0; i < lines.count; i++) {
        out_spaces(out, i > 0 ? indent : 0);
        document_styled(out, style, lines.items[i]);
        out_raw(out, "\n");
    }
}

static void write_wrapped(Out *out, Style style, const char *bullet, const char *text) {
    out_raw(out, bullet);
    write_lines(out, style, utf8_count(bullet),
                out->columns > 0 ? out->columns : WIDTH_OFF_TERMINAL, text);
}

void document_line(Out *out, Style style, const char *label, const char *text) {
    document_styled(out, style, label);
    write_lines(out, STYLE_PLAIN, utf8_count(label), out->columns, text);
}

void document_title(Out *out, const char *text) {
    if (out->dialect == DIALECT_MARKDOWN) {
        out_format(out, "### %s\n\n", text);
    } else {
        write_lines(out, STYLE_FAINT, 0, out->columns, text);
        out_raw(out, "\n");
    }
}

void document_heading(Out *out, const char *text) {
    if (out->dialect == DIALECT_HTML) {
        out_format(out, "<h2>%s</h2>\n", text);
    } else if (out->dialect == DIALECT_MARKDOWN) {
        out_format(out, "#### %s\n\n", text);
    } else {
        write_lines(out, STYLE_BOLD, 0, out->columns, text);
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

void document_fold_open(Out *out, const char *title) {
    if (out->dialect == DIALECT_MARKDOWN) {
        out_format(out, "<details>\n<summary>%s</summary>\n\n", title);
    }
}

void document_fold_close(Out *out) {
    out_raw(out, out->dialect == DIALECT_MARKDOWN ? "</details>\n\n" : "");
}

Dialect document_verbatim_open(Out *out) {
    Dialect outer = out->dialect;
    out_raw(out, outer == DIALECT_MARKDOWN ? "```text\n" : "");
    out->dialect = DIALECT_TERMINAL;
    return outer;
}

void document_verbatim_close(Out *out, Dialect outer) {
    out->dialect = outer;
    out_raw(out, outer == DIALECT_MARKDOWN ? "```\n\n" : "\n");
}

static void write_html_paste(Out *out, const TextVec *lines) {
    out_raw(out, "<pre class=\"sv-paste\"><code>");
    for (size_t i = 0; i < lines->count; i++) {
        out_raw(out, i > 0 ? "\n" : "");
        out_text(out, lines->items[i]);
    }
    out_raw(out, "</code></pre>\n");
}

/* Markdown's code is indented too, since a line from a saved summary could close a fence. */
void document_paste(Out *out, const TextVec *lines) {
    if (lines->count == 0) {
        return;
    }
    Dialect dialect = out->dialect;
    if (dialect == DIALECT_HTML) {
        write_html_paste(out, lines);
        return;
    }
    out->dialect = DIALECT_TERMINAL;
    for (size_t i = 0; i < lines->count; i++) {
        out_spaces(out, dialect == DIALECT_MARKDOWN ? MARKDOWN_CODE_INDENT : PASTE_INDENT);
        document_styled(out, STYLE_BOLD, lines->items[i]);
        out_raw(out, "\n");
    }
    out->dialect = dialect;
    out_raw(out, dialect == DIALECT_MARKDOWN ? "\n" : "");
}

void document_entry(Out *out, const char *text, const TextVec *lines) {
    if (out->dialect == DIALECT_TERMINAL) {
        write_wrapped(out, STYLE_PLAIN, "  - ", text);
    } else {
        document_note(out, text);
    }
    document_paste(out, lines);
}

void document_list_close(Out *out) {
    out_raw(out, out->dialect == DIALECT_TERMINAL ? "\n" : "");
}

static void write_markdown_finding(Out *out, const Statement *finding) {
    out_format(out, "**%s**\n\n", finding->text);
    if (finding->remedy) {
        out_format(out, "**What to do:** %s\n\n", finding->remedy);
    }
    document_paste(out, &finding->paste);
    for (size_t i = 0; i < finding->evidence.count; i++) {
        out_format(out, "- %s\n", finding->evidence.items[i]);
    }
    list_site_lines(out, "", &finding->sites);
    out_raw(out, finding->evidence.count > 0 || out->sources ? "\n" : "");
}

static void write_terminal_finding(Out *out, const Statement *finding) {
    bool is_bad = statement_is_urgent(finding);
    bool is_aside = finding->kind == FINDING_STEPS;
    write_wrapped(out, is_bad ? STYLE_BAD : is_aside ? STYLE_PLAIN : STYLE_BOLD, "", finding->text);
    if (finding->remedy) {
        write_wrapped(out, STYLE_GOOD, "  > ", finding->remedy);
    }
    document_paste(out, &finding->paste);
    for (size_t i = 0; i < finding->evidence.count; i++) {
        write_wrapped(out, STYLE_PLAIN, "  - ", finding->evidence.items[i]);
    }
    list_site_lines(out, "    ", &finding->sites);
    out_raw(out, "\n");
}

void document_statement(Out *out, const Statement *finding) {
    if (out->dialect == DIALECT_MARKDOWN) {
        write_markdown_finding(out, finding);
    } else {
        write_terminal_finding(out, finding);
    }
}
