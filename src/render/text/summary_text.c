#include "render/text/summary_text.h"

#include "base/text.h"
#include "base/units.h"
#include "findings/prose.h"
#include "render/text/headroom.h"
#include "render/text/summary_tables.h"
#include "render/write/document.h"

enum { TOP_SITES = 8, TOP_RANGES = 5 };

static void write_device(Out *out, const Member *member) {
    Arena *arena = out->arena;
    const DeviceSummary *device = member->device;
    const char *allocations =
        device->allocations == UNKNOWN
            ? ""
            : arena_printf(arena, ", %s", counted(device->allocations, "allocation").text);
    document_title(out, arena_printf(arena, "%s, %s: %s%s", member->input->path,
                                     device_name(arena, device->device),
                                     counted(device->events, "event").text, allocations));
    for (size_t i = 0; i < device->findings.count; i++) {
        document_statement(out, &device->findings.items[i]);
    }
    measures_table(out, device);
    const char *headroom = headroom_sentence(arena, member->input, device);
    if (headroom) {
        document_note(out, headroom);
    }
    if (device->sites.count > 0) {
        document_heading(out, device->peak_event < 0
                                  ? "At the peak"
                                  : arena_printf(arena, "At the peak (event %s)",
                                                 count_text(device->peak_event).text));
    }
    if (categories_explain_most(&device->categories) || device->user_categories.count > 0) {
        categories_table(out, device);
    }
    if (device->allocations != UNKNOWN) {
        sites_table(out, &device->sites, TOP_SITES);
    }
    ranges_table(out, &device->ranges, TOP_RANGES);
    if (device->has_largest) {
        document_note(out, arena_printf(arena, "Largest allocation: %s (%s).",
                                        size_text(device->largest_allocation.bytes).text,
                                        device->largest_allocation.site.text));
    }
}

void summary_text(Out *out, const Fleet *fleet) {
    if (fleet->has_peers) {
        document_statement(out, &fleet->finding);
    }
    if (fleet->members.count > 1) {
        fleet_table(out, fleet, SIZE_MAX);
    }
    if (fleet->worst) {
        write_device(out, fleet->worst);
    }
    for (size_t i = 0; i < fleet->inputs.count; i++) {
        const InputSummary *input = &fleet->inputs.items[i];
        if (input->devices.count == 0) {
            document_note(out,
                          arena_printf(out->arena, "Nothing was recorded in %s.", input->path));
        }
        /* In a terminal, warnings have already gone to standard error. */
        bool is_shown =
            out->dialect == DIALECT_MARKDOWN && (!fleet->worst || fleet->worst->input == input);
        for (size_t warning = 0; is_shown && warning < input->warnings.count; warning++) {
            document_warning(out, input->warnings.items[warning]);
        }
    }
}

void gate_text(Out *out, const Fleet *fleet, const RuleResultVec *results, bool strict) {
    static const char *const labels[] = {"passed      ", "FAILED      ", "not checked "};
    static const Style styles[] = {STYLE_GOOD, STYLE_BAD, STYLE_CAUTION};
    size_t counts[COUNT_OF(labels)] = {0};
    for (size_t i = 0; i < results->count; i++) {
        const RuleResult *result = &results->items[i];
        if (i == 0 || !text_equal(result->subject, result[-1].subject)) {
            document_heading(out, result->subject);
        }
        out_spaces(out, 2);
        document_styled(out, styles[result->outcome], labels[result->outcome]);
        out_format(out, "%s: %s\n", result->rule, result->text);
        if (result->blame) {
            out_format(out, "              %s\n", result->blame);
        }
        counts[result->outcome]++;
    }
    if (results->count == 0) {
        out_format(out, "%s loaded; no rule was given.\n",
                   counted((int64_t)fleet->inputs.count, "input").text);
        return;
    }
    out_format(out, "%zu passed, %zu failed, %zu not checked%s\n", counts[OUTCOME_PASSED],
               counts[OUTCOME_FAILED], counts[OUTCOME_NOT_CHECKED],
               strict && counts[OUTCOME_NOT_CHECKED] > 0 ? ", which fails under --strict" : "");
}
