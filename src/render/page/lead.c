#include "render/page/lead.h"

#include "base/units.h"
#include "render/page/page.h"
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

static const char *name_of(Arena *arena, const Advice *advice) {
    return advice ? change_name(arena, advice->change) : NULL;
}

/* Free ones lead. A smaller batch has no finding, and is given only if nothing else helps. */
void lead_best_saving(Out *out, const DeviceStudy *device) {
    /* After a crash, a lower peak is no proof that a change gets past it. */
    if (device_crash(device->summary)) {
        return;
    }
    const Plan *best = NULL;
    Statement statement = {0};
    for (size_t i = 0; i < device->findings.count; i++) {
        const Plan *saving = quoted_saving(device, &device->findings.items[i]);
        if (saving && (!best || is_better(saving, best))) {
            best = saving;
            statement = device->summary->findings.items[i];
        }
    }
    if (!best && (best = saving_of_kind(&device->savings, CHANGE_BATCH))) {
        statement = saving_statement(out->arena, device, best);
    }
    if (best) {
        page_advice(out, statement.text, &statement, name_of(out->arena, best->changes.items));
    }
}

static void write_advice(Out *out, const DeviceStudy *device) {
    const Statement *first = device->summary->findings.items;
    const Plan *saving = quoted_saving(device, device->findings.items);
    const Plan *plan = saving ? saving : remedy_against_oom(device);
    const Advice *advice = plan ? plan->changes.items : NULL;
    if (statement_is_urgent(first) && first->remedy) {
        page_advice(out, NULL, first, name_of(out->arena, advice));
    }
    if (!advice) {
        lead_best_saving(out, device);
    }
}

/* A summary has only its sentences, of which the best saving's comes first. */
static void write_saved_advice(Out *out, const StatementVec *findings) {
    for (size_t i = 0; i < findings->count; i++) {
        const Statement *finding = &findings->items[i];
        if (finding->remedy &&
            (i == 0 ? statement_is_urgent(finding) : finding->kind == FINDING_SAVING)) {
            page_advice(out, i == 0 ? NULL : finding->text, finding, NULL);
            return;
        }
    }
}

static void write_figures(Out *out, const DeviceSummary *device) {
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
        Statement first = summary->findings.items[0];
        /* What to do about it follows, and says more than its evidence would. */
        first.evidence.count =
            statement_is_urgent(&first) && first.remedy ? 0 : first.evidence.count;
        first.remedy = NULL;
        page_headline(out, &first);
        if (device) {
            write_advice(out, device);
        } else {
            write_saved_advice(out, &summary->findings);
        }
    }
    write_figures(out, summary);
}
