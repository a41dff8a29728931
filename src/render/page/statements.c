#include "render/page/statements.h"

#include "base/text.h"
#include "render/write/document.h"
#include "render/write/site_text.h"

#include <string.h>

/* What stands between two backticks is code. */
static void write_sentences(Out *out, const char *text, const Statement *finding) {
    const char *open = strchr(text, '`');
    const char *close = open ? strchr(open + 1, '`') : NULL;
    while (close) {
        html_with_sites(out, arena_printf(out->arena, "%.*s", (int)(open - text), text),
                        &finding->sites);
        out_format(out, "<code>%s</code>",
                   arena_printf(out->arena, "%.*s", (int)(close - open - 1), open + 1));
        text = close + 1;
        open = strchr(text, '`');
        close = open ? strchr(open + 1, '`') : NULL;
    }
    html_with_sites(out, text, &finding->sites);
}

static void write_paragraph(Out *out, const char *class_name, const char *text,
                            const Statement *finding) {
    out_format(out, "<p class=\"%s\">", class_name);
    write_sentences(out, text, finding);
    out_raw(out, "</p>");
}

static bool has_source_lines(const Out *out, const Statement *finding) {
    for (size_t i = 0; i < finding->sites.count; i++) {
        if (source_line(out->sources, finding->sites.items[i])) {
            return true;
        }
    }
    return false;
}

/* The evidence from `first` on. A sentence that ends with a colon needs its list in view. */
static void write_evidence(Out *out, const Statement *finding, size_t first) {
    bool has_evidence = first < finding->evidence.count;
    if (!has_evidence && !has_source_lines(out, finding)) {
        return;
    }
    bool is_folded = !ends_with(finding->text, ":");
    if (is_folded) {
        out_format(out, "<details><summary>%s</summary>", has_evidence ? "Evidence" : "Source");
    }
    out_raw(out, "<ul>");
    for (size_t i = first; i < finding->evidence.count; i++) {
        out_raw(out, "<li>");
        write_sentences(out, finding->evidence.items[i], finding);
        out_raw(out, "</li>");
    }
    list_site_lines(out, "", &finding->sites);
    out_raw(out, is_folded ? "</ul></details>" : "</ul>");
}

/* A remedy's first sentence is the action, and any others are part of the reason. The box may take
 * in the whole finding. */
static void write_remedy(Out *out, const Statement *finding, const char *change, bool takes_all) {
    const char *remedy = finding->remedy;
    const char *stop = strstr(remedy, ". ");
    size_t length = stop ? (size_t)(stop + 1 - remedy) : strlen(remedy);
    out_format(out,
               "<div class=\"sv-advice\" data-change=\"%s\"><div class=\"sv-advice-parts\">"
               "<p class=\"sv-action\"><strong>What to do:</strong> <span>",
               change ? change : "");
    write_sentences(out, arena_printf(out->arena, "%.*s", (int)length, remedy), finding);
    out_raw(out, "</span></p>");
    document_paste(out, &finding->paste);
    out_raw(out, "<div class=\"sv-reason\">");
    write_paragraph(
        out, "sv-claim",
        arena_printf(out->arena, "%s%s", takes_all ? finding->text : "", remedy + length), finding);
    if (takes_all) {
        write_evidence(out, finding, 0);
    }
    out_raw(out, "</div></div></div>\n");
}

void page_headline(Out *out, const Statement *finding, const char *change) {
    out_format(out, "<div class=\"sv-lead\" data-kind=\"%s\">", finding_kind_name(finding->kind));
    write_paragraph(out, "sv-headline", finding->text, finding);
    if (finding->evidence.count > 0) {
        write_paragraph(out, "sv-subhead", finding->evidence.items[0], finding);
    }
    write_evidence(out, finding, 1);
    out_raw(out, "</div>\n");
    if (finding->remedy) {
        write_remedy(out, finding, change, false);
    }
}

void page_finding(Out *out, const Statement *finding, const char *change) {
    out_format(out, "<div class=\"sv-finding\" data-kind=\"%s\">",
               finding_kind_name(finding->kind));
    /* A saving is only a reason for its action, whereas a fault is news in itself. */
    bool leads_with_action = finding->remedy && finding->kind == FINDING_SAVING;
    if (!leads_with_action) {
        write_paragraph(out, "sv-claim", finding->text, finding);
        write_evidence(out, finding, 0);
    }
    if (finding->remedy) {
        write_remedy(out, finding, change, leads_with_action);
    }
    out_raw(out, "</div>\n");
}
