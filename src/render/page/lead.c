#include "render/page/lead.h"

#include "base/units.h"
#include "render/page/page.h"
#include "render/page/statements.h"
#include "render/payload/device_payload.h"
#include "render/text/advice_words.h"
#include "render/text/headroom.h"
#include "view/forecasts.h"

/* The saving whose figure a finding gives, or NULL. */
static const Plan *quoted_saving(const DeviceStudy *device, const Finding *finding) {
    bool is_growth = finding->kind == FINDING_LEAK || finding->kind == FINDING_GARBAGE ||
                     finding->kind == FINDING_SUSPECT;
    if (is_growth && finding->growth.peak_after != UNKNOWN) {
        return saving_of_kind(&device->savings, CHANGE_FIX_LEAK);
    }
    return finding->kind == FINDING_SAVING ? finding->saving : NULL;
}

static bool is_better(const Plan *saving, const Plan *other) {
    bool is_free = plan_price(saving) == PRICE_FREE;
    bool other_is_free = plan_price(other) == PRICE_FREE;
    return is_free != other_is_free ? is_free : saving->peak < other->peak;
}

/* The name under which the script can draw what a finding advises, or NULL. */
static const char *change_of_finding(Arena *arena, const DeviceStudy *device, size_t finding) {
    if (!device) {
        return NULL;
    }
    const Plan *plan = quoted_saving(device, &device->findings.items[finding]);
    if (!plan && finding == 0) {
        plan = remedy_against_oom(device);
    }
    return plan ? forecast_name(arena, device, plan) : NULL;
}

/* The finding with the best saving, or NO_INDEX. Free ones lead. */
static size_t best_saving(const DeviceStudy *device) {
    const Plan *best = NULL;
    size_t finding = NO_INDEX;
    for (size_t i = 0; i < device->findings.count; i++) {
        const Plan *saving = quoted_saving(device, &device->findings.items[i]);
        if (saving && (!best || is_better(saving, best))) {
            best = saving;
            finding = i;
        }
    }
    return finding;
}

/* A summary has only its sentences, of which the best saving's comes first. */
static size_t first_saving(const DeviceSummary *summary) {
    for (size_t i = 0; i < summary->findings.count; i++) {
        if (summary->findings.items[i].kind == FINDING_SAVING) {
            return i;
        }
    }
    return NO_INDEX;
}

/* A headline that says what to do needs no saving after it. And after a crash, a lower peak is no
 * proof that a change gets past it. */
static bool wants_saving(const DeviceSummary *summary) {
    return !summary->findings.items[0].remedy && !device_crash(summary);
}

/* The finding that stands under the headline, or NO_INDEX. */
static size_t second_finding(const DeviceSummary *summary, const DeviceStudy *device) {
    if (summary->findings.count == 0 || !wants_saving(summary)) {
        return NO_INDEX;
    }
    return device ? best_saving(device) : first_saving(summary);
}

static void write_finding(Out *out, const DeviceSummary *summary, const DeviceStudy *device,
                          size_t finding) {
    page_finding(out, &summary->findings.items[finding],
                 change_of_finding(out->arena, device, finding));
}

/* A smaller batch has no finding, and is given only if nothing else helps. */
void lead_best_saving(Out *out, const DeviceStudy *device) {
    if (device_crash(device->summary)) {
        return;
    }
    size_t best = best_saving(device);
    const Plan *batch = saving_of_kind(&device->savings, CHANGE_BATCH);
    if (best != NO_INDEX) {
        write_finding(out, device->summary, device, best);
    } else if (batch) {
        Statement statement = saving_statement(out->arena, device, batch);
        page_finding(out, &statement, forecast_name(out->arena, device, batch));
    }
}

void main_figures_write(Out *out, const DeviceSummary *device) {
    Arena *arena = out->arena;
    figures_open(out);
    figure_of_bytes(out, "Peak allocated", device->peak.bytes[MEASURE_ALLOCATED],
                    device->peak_event < 0
                        ? ""
                        : arena_printf(arena, "at event %s", count_text(device->peak_event).text));
    figure_of_bytes(out, "Peak reserved", device->peak.bytes[MEASURE_RESERVED], "");
    Headroom headroom = headroom_of(arena, device);
    if (headroom.bytes != UNKNOWN) {
        figure_of_text(out, "Headroom", headroom.ran_out ? "none" : size_text(headroom.bytes).text,
                       arena_printf(arena, "of %s", headroom.device));
    }
    int64_t change = device->end.bytes[MEASURE_ALLOCATED] - device->start.bytes[MEASURE_ALLOCATED];
    bool shows_change = change != 0 && device->start.bytes[MEASURE_ALLOCATED] > 0;
    figure_of_bytes(
        out, "Allocated at the end", device->end.bytes[MEASURE_ALLOCATED],
        shows_change ? arena_printf(arena, "%s since the start", change_text(change).text) : "");
    figure_of_bytes(out, "Largest allocation",
                    device->has_largest ? device->largest_allocation.bytes : UNKNOWN, "");
    figure_of_text(
        out, "Events", count_text(device->events).text,
        device->allocations == UNKNOWN
            ? ""
            : arena_printf(arena, "with %s", counted(device->allocations, "allocation").text));
    figures_close(out);
}

void lead_write(Out *out, const DeviceSummary *summary, const DeviceStudy *device) {
    page_excerpt_note(out, "This page", summary);
    if (summary->findings.count > 0) {
        page_headline(out, summary->findings.items, change_of_finding(out->arena, device, 0));
        if (device && wants_saving(summary)) {
            lead_best_saving(out, device);
        } else if (second_finding(summary, device) != NO_INDEX) {
            write_finding(out, summary, device, second_finding(summary, device));
        }
    }
}

void other_findings_write(Out *out, const DeviceSummary *summary, const DeviceStudy *device) {
    size_t second = second_finding(summary, device);
    if (summary->findings.count <= (second == NO_INDEX ? 1U : 2U)) {
        return;
    }
    section_open(out, "findings", "Other findings", NULL);
    for (size_t i = 1; i < summary->findings.count; i++) {
        if (i != second) {
            write_finding(out, summary, device, i);
        }
    }
    section_close(out);
}
