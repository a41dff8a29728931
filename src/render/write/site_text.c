#include "render/write/site_text.h"

#include "base/text.h"
#include "render/write/document.h"

#include <string.h>

void html_site(Out *out, const char *site, const char *shown) {
    out_format(out, "<a data-site=\"%s\">%s</a>", site, shown);
}

/* The longest site that the text starts with as a whole word, or NULL. */
static const char *site_at_start(const char *text, const TextVec *sites) {
    const char *longest = NULL;
    for (size_t i = 0; i < sites->count; i++) {
        const char *site = sites->items[i];
        bool is_named = *site && starts_with(text, site) && strchr(" .,;:)'", text[strlen(site)]);
        if (is_named && (!longest || strlen(site) > strlen(longest))) {
            longest = site;
        }
    }
    return longest;
}

void html_with_sites(Out *out, const char *text, const TextVec *sites) {
    const char *unwritten = text;
    for (const char *at = text; *at;) {
        const char *site = at == text || strchr(" (", at[-1]) ? site_at_start(at, sites) : NULL;
        if (site) {
            out_text(out, arena_printf(out->arena, "%.*s", (int)(at - unwritten), unwritten));
            html_site(out, site, site);
            at += strlen(site);
            unwritten = at;
        } else {
            at++;
        }
    }
    out_text(out, unwritten);
}

void list_site_lines(Out *out, const char *margin, const TextVec *sites) {
    for (size_t i = 0; i < sites->count; i++) {
        const char *site = sites->items[i];
        const char *line = source_line(out->sources, site);
        if (!line) {
            continue;
        }
        if (out->dialect == DIALECT_HTML) {
            out_raw(out, "<li class=\"sv-site-line\">");
            html_site(out, site, site);
            out_format(out, " <code class=\"sv-source\">%s</code></li>", line);
        } else if (out->dialect == DIALECT_MARKDOWN) {
            out_raw(out, margin);
            out_format(out, "- %s: %s\n", site, line);
        } else {
            document_line(out, STYLE_PLAIN, margin, arena_printf(out->arena, "%s: %s", site, line));
        }
    }
}
