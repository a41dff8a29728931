#include "compare/gate.h"

#include "base/text.h"
#include "base/units.h"
#include "compare/site_match.h"
#include "findings/prose.h"

#include <math.h>

enum { MOST_LEAKS_NAMED = 3 };

typedef struct {
    Arena *arena;
    const GateRules *rules;
    const char *subject;
    RuleResultVec results;
} Gate;

static void record(Gate *gate, Outcome outcome, const char *rule, const char *text,
                   const char *blame) {
    VEC_PUSH(
        gate->arena, &gate->results,
        (RuleResult){outcome, gate->subject, rule, text, outcome == OUTCOME_FAILED ? blame : NULL});
}

/* With the exact figure, since a rule can fail by less than the rounding. */
static const char *exact_size(Arena *arena, int64_t bytes) {
    if (bytes > -KIB && bytes < KIB) {
        return arena_copy_text(arena, size_text(bytes).text);
    }
    return arena_printf(arena, "%s (%s bytes)", size_text(bytes).text, count_text(bytes).text);
}

static void check_peak(Gate *gate, const DeviceSummary *device, Measure measure, int64_t limit) {
    const char *rule = measure == MEASURE_RESERVED ? "--max-reserved" : "--max-peak";
    int64_t peak = device ? device->peak.bytes[measure] : UNKNOWN;
    if (limit == UNKNOWN) {
        return;
    }
    if (peak == UNKNOWN) {
        record(gate, OUTCOME_NOT_CHECKED, rule,
               arena_printf(gate->arena, "the input has no %s figure", measure_name(measure)),
               NULL);
        return;
    }
    const char *text =
        arena_printf(gate->arena, "%s %s is %s; the limit is %s", measure_name(measure),
                     device->events > 0 ? "peak" : "memory at the time of the snapshot",
                     exact_size(gate->arena, peak), exact_size(gate->arena, limit));
    const char *sites = top_sites_phrase(gate->arena, &device->sites);
    record(gate, peak > limit ? OUTCOME_FAILED : OUTCOME_PASSED, rule, text,
           *sites ? arena_printf(gate->arena, "largest at the allocated peak: %s", sites) : NULL);
}

static void check_ooms(Gate *gate, const DeviceSummary *device) {
    /* A one-entry trace is what recording without history leaves. */
    if (!device || !device->ooms_known || (device->events == 1 && device->ooms.count == 0)) {
        record(gate, OUTCOME_NOT_CHECKED, "--no-oom", "the input has no trace that would show one",
               NULL);
    } else if (device->ooms.count == 0) {
        record(gate, OUTCOME_PASSED, "--no-oom", "no out-of-memory event", NULL);
    } else {
        const Oom *oom = &VEC_LAST(&device->ooms);
        record(gate, OUTCOME_FAILED, "--no-oom",
               arena_printf(gate->arena, "%s; none is allowed",
                            counted((int64_t)device->ooms.count, "OOM event").text),
               arena_printf(gate->arena, "at event %s, %s asked for %s (verdict: %s)",
                            count_text(oom->event).text, oom->site.text, size_text(oom->size).text,
                            verdict_name(oom->verdict)));
    }
}

static void check_leaks(Gate *gate, const DeviceSummary *device) {
    if (!device || !device->leaks_known) {
        record(gate, OUTCOME_NOT_CHECKED, "--no-leak", "too few steps to tell", NULL);
        return;
    }
    TextVec parts = {0};
    for (size_t i = 0; i < min_size(device->leaks.count, MOST_LEAKS_NAMED); i++) {
        const Growth *leak = &device->leaks.items[i];
        VEC_PUSH(gate->arena, &parts,
                 arena_printf(gate->arena, "%s (%s a step)", leak->site.text,
                              change_text(leak->bytes_per_step).text));
    }
    record(gate, parts.count > 0 ? OUTCOME_FAILED : OUTCOME_PASSED, "--no-leak",
           arena_printf(gate->arena, "%s; none is allowed",
                        counted((int64_t)device->leaks.count, "leaking site").text),
           prose_list(gate->arena, &parts));
}

static void check_growth(Gate *gate, const Member *member, const Member *baseline) {
    Arena *arena = gate->arena;
    if (!member || !baseline) {
        record(gate, OUTCOME_NOT_CHECKED, "--max-growth", "one side has no device to compare",
               NULL);
        return;
    }
    int64_t old = member_peak(baseline);
    int64_t growth = member_peak(member) - old;
    int64_t limit = gate->rules->max_growth_bytes;
    const char *share = "";
    if (limit == UNKNOWN) {
        limit =
            (int64_t)fmin((double)old * gate->rules->max_growth_percent / 100, (double)MAX_SIZE);
        share = arena_printf(arena, "%s%%, which is ",
                             decimal_text(gate->rules->max_growth_percent, 4).text);
    }
    const char *text = arena_printf(
        arena, "allocated peak went from %s to %s, a change of %s%s; the limit is %s%s",
        size_text(old).text, size_text(member_peak(member)).text, growth > 0 ? "+" : "",
        exact_size(arena, growth), share, exact_size(arena, limit));
    if (growth <= limit) {
        record(gate, OUTCOME_PASSED, "--max-growth", text, NULL);
        return;
    }
    SiteChangeVec changes =
        site_changes_between(arena, &baseline->device->sites, &member->device->sites);
    record(gate, OUTCOME_FAILED, "--max-growth", text,
           arena_printf(arena, "grown: %s", top_changes_phrase(arena, &changes, 1)));
}

static void set_subject(Gate *gate, const Member *member) {
    gate->subject = arena_printf(gate->arena, "%s, %s", member->input->path,
                                 device_name(gate->arena, member->device->device));
}

/* By device number + 1, the member with the highest peak. */
static const Member **highest_by_device(Arena *arena, const Fleet *fleet) {
    const Member **highest = NEW_ARRAY(arena, const Member *, MAX_DEVICES + 2);
    for (size_t i = 0; i < fleet->members.count; i++) {
        const Member *member = &fleet->members.items[i];
        const Member **place = &highest[member->device->device + 1];
        if (!is_set_aside(member->input, member->device) &&
            (!*place || member_peak(member) > member_peak(*place))) {
            *place = member;
        }
    }
    return highest;
}

static void check_against_baseline(Gate *gate, const Fleet *fleet) {
    const Fleet *baseline = gate->rules->baseline;
    const Member **current = highest_by_device(gate->arena, fleet);
    const Member **old = highest_by_device(gate->arena, baseline);
    bool same_devices = fleet->worst != NULL;
    for (size_t i = 0; i < MAX_DEVICES + 2; i++) {
        same_devices &= !current[i] == !old[i];
    }
    if (!same_devices) {
        if (fleet->worst) {
            set_subject(gate, fleet->worst);
        }
        check_growth(gate, fleet->worst, baseline->worst);
        return;
    }
    for (size_t i = 0; i < fleet->members.count; i++) {
        const Member *member = &fleet->members.items[i];
        if (!is_set_aside(member->input, member->device)) {
            set_subject(gate, member);
            check_growth(gate, member, old[member->device->device + 1]);
        }
    }
}

/* `device` is NULL for an input that has none. */
static void check_device(Gate *gate, const DeviceSummary *device) {
    check_peak(gate, device, MEASURE_ALLOCATED, gate->rules->max_peak);
    check_peak(gate, device, MEASURE_RESERVED, gate->rules->max_reserved);
    if (gate->rules->no_oom) {
        check_ooms(gate, device);
    }
    if (gate->rules->no_leak) {
        check_leaks(gate, device);
    }
}

RuleResultVec gate_check(Arena *arena, const Fleet *fleet, const GateRules *rules) {
    Gate gate = {arena, rules, .subject = ""};
    for (size_t i = 0; i < fleet->members.count; i++) {
        const Member *member = &fleet->members.items[i];
        if (!is_set_aside(member->input, member->device)) {
            set_subject(&gate, member);
            check_device(&gate, member->device);
        }
    }
    for (size_t i = 0; i < fleet->inputs.count; i++) {
        if (fleet->inputs.items[i].devices.count == 0) {
            gate.subject = fleet->inputs.items[i].path;
            check_device(&gate, NULL);
        }
    }
    if (rules->baseline) {
        check_against_baseline(&gate, fleet);
    }
    return gate.results;
}
