#include "render/page/overview.h"

#include "base/units.h"
#include "compare/which_rank.h"
#include "render/picture/fleet_picture.h"
#include "render/text/rank_words.h"
#include "render/text/summary_tables.h"
#include "render/write/document.h"
#include "render/write/site_text.h"

enum { MOST_OVERVIEW_ROWS = 2500 };

const Member *overview_subject(Arena *arena, const Fleet *fleet) {
    const Member *subject = fleet->has_peers ? which_rank(arena, fleet).subject : NULL;
    return subject ? subject : fleet->worst;
}

static void write_finding(Out *out, const Fleet *fleet) {
    Statement finding = rank_statement(out->arena, fleet);
    const Member *subject = overview_subject(out->arena, fleet);
    out_format(out, "<div class=\"sv-overview-lead\"><p data-member=\"%zu\"><strong>",
               (size_t)(subject - fleet->members.items));
    html_with_sites(out, finding.text, &finding.sites);
    out_raw(out, "</strong>");
    for (size_t i = 0; i < finding.evidence.count; i++) {
        out_raw(out, " ");
        html_with_sites(out, finding.evidence.items[i], &finding.sites);
    }
    out_raw(out, "</p>");
    fleet_picture(out, fleet, subject);
    out_raw(out, "</div>");
}

void overview_write(Out *out, const Fleet *fleet, size_t detailed) {
    out_raw(out, "<div class=\"sv-overview\">");
    if (fleet->has_peers) {
        write_finding(out, fleet);
    }
    out_raw(out, detailed == 0 ? "<details open>" : "<details>");
    out_format(out, "<summary>All %s</summary>",
               counted((int64_t)fleet->members.count, "device").text);
    fleet_table(out, fleet, MOST_OVERVIEW_ROWS);
    if (detailed > 0 && detailed < fleet->members.count) {
        document_note(out, arena_printf(out->arena,
                                        "The page has every view for the %zu that need attention "
                                        "most. For another, run snapviz on its file.",
                                        detailed));
    }
    out_raw(out, "</details></div>\n");
}
