#include "render/text/gate_words.h"

#include "base/units.h"
#include "render/text/compare_phrases.h"
#include "render/text/growth_words.h"
#include "render/text/prose.h"

const char *result_subject(Arena *arena, const RuleResult *result) {
    Checked subject = result->subject;
    if (result->obstacle == OBSTACLE_ONLY_IN_BASELINE) {
        return arena_printf(arena, "the baseline's %s, %s", subject.input->path,
                            device_name(arena, subject.device->device));
    }
    return subject.device ? device_title(arena, subject.input, subject.device)
                          : subject.input->path;
}

/* With the exact figure, since a rule can fail by less than the rounding. */
static const char *exact_size(Arena *arena, int64_t bytes) {
    if (bytes > -KIB && bytes < KIB) {
        return arena_copy_text(arena, size_text(bytes).text);
    }
    return arena_printf(arena, "%s (%s bytes)", size_text(bytes).text, count_text(bytes).text);
}

/* " in events 100 to 300", or "" for a whole recording. */
static const char *window_clause(Arena *arena, const DeviceSummary *device) {
    return is_window(device) ? arena_printf(arena, " in %s", window_phrase(arena, device)) : "";
}

static const char *peak_text(Arena *arena, const RuleResult *result) {
    const DeviceSummary *device = result->subject.device;
    const char *what = arena_printf(arena, "peak%s", window_clause(arena, device));
    if (result->shortfall == SHORTFALL_NO_HISTORY) {
        what = "memory at the time of the snapshot";
    }
    if (result->measured > device->peak.bytes[rule_measure(result->rule)]) {
        what = "peak, which PyTorch counted but the history misses,";
    }
    return arena_printf(arena, "%s %s is %s; the limit is %s",
                        measure_name(rule_measure(result->rule)), what,
                        exact_size(arena, result->measured), exact_size(arena, result->limit));
}

static const char *ooms_text(Arena *arena, const RuleResult *result) {
    const DeviceSummary *device = result->subject.device;
    const char *window = window_clause(arena, device);
    if (result->measured > 0 && !result->oom) {
        return "the process died of an OOM that the history does not show; none is allowed";
    }
    if (result->measured > 0) {
        return arena_printf(arena, "%s%s%s; none is allowed",
                            counted(result->measured, "OOM event").text, window,
                            device_crash(device) ? "" : ", which the program survived");
    }
    if (device->ooms.count > 0) {
        return arena_printf(arena, "no out-of-memory event%s but %s, which failed harmlessly",
                            window, counted((int64_t)device->ooms.count, "workspace probe").text);
    }
    return arena_printf(arena, "no out-of-memory event%s", window);
}

static const char *leaks_phrase(Arena *arena, const GrowthVec *leaks) {
    enum { MOST_NAMED = 3 };
    TextVec parts = {0};
    for (size_t i = 0; i < min_size(leaks->count, MOST_NAMED); i++) {
        const Growth *leak = &leaks->items[i];
        const char *name = leak->holder.path ? arena_printf(arena, "%s, from %s", leak->holder.path,
                                                            leak->site.text)
                                             : leak->site.text;
        VEC_PUSH(arena, &parts,
                 arena_printf(arena, "%s (+%s)", name,
                              rate_phrase(arena, leak, leak->bytes_per_step, "step")));
    }
    if (leaks->count > MOST_NAMED) {
        VEC_PUSH(arena, &parts, arena_printf(arena, "%zu more", leaks->count - MOST_NAMED));
    }
    return prose_list(arena, &parts);
}

const char *result_excuse(Arena *arena, const RuleResult *result) {
    return result->excused.count == 0 ? NULL
                                      : arena_printf(arena, "--allow-leak excuses %s",
                                                     leaks_phrase(arena, &result->excused));
}

static const char *leaks_text(Arena *arena, const RuleResult *result) {
    const DeviceSummary *device = result->subject.device;
    const char *steps = device->steps == UNKNOWN
                            ? ""
                            : arena_printf(arena, " over %s", counted(device->steps, "step").text);
    const char *excuse = result_excuse(arena, result);
    return arena_printf(arena, "%s%s%s; %s",
                        counted(result->measured, excuse ? "other leak" : "leaking site").text,
                        steps, window_clause(arena, device), excuse ? excuse : "none is allowed");
}

/* Names the partner, unless it could only have been one. */
static const char *partner_clause(Arena *arena, const Gate *gate, const RuleResult *result) {
    Checked partner = result->baseline;
    if (gate->rules.baseline->members.count == 1) {
        return "";
    }
    return arena_printf(arena, " (%s, %s)", partner.input->path,
                        device_name(arena, partner.device->device));
}

static const char *stages_clause(const RuleResult *result) {
    const int64_t *old_peaks = result->baseline.device->stages.bytes;
    if (result->outcome != OUTCOME_PASSED ||
        result->subject.device->stages.bytes[STAGE_EVALUATION] == UNKNOWN) {
        return "";
    }
    if (old_peaks[STAGE_TRAINING] == UNKNOWN) {
        return ". Save the baseline again to check training and evaluation apart";
    }
    return old_peaks[STAGE_EVALUATION] == UNKNOWN ? ""
                                                  : ". Training and evaluation each keep to it";
}

static const char *growth_text(Arena *arena, const Gate *gate, const RuleResult *result) {
    const char *share = "";
    if (gate->rules.max_growth_bytes == UNKNOWN) {
        share = arena_printf(arena, "%s%%, which is ",
                             decimal_text(gate->rules.max_growth_percent, 4).text);
    }
    const char *of_stage = result->stage == STAGE_UNKNOWN
                               ? ""
                               : arena_printf(arena, " of %s", stage_names[result->stage]);
    return arena_printf(
        arena, "allocated peak%s%s went from %s%s to %s, a change of %s%s; the limit is %s%s%s",
        of_stage, window_clause(arena, result->subject.device),
        size_text(gated_peak(result, result->baseline.device)).text,
        partner_clause(arena, gate, result),
        size_text(gated_peak(result, result->subject.device)).text, result->measured > 0 ? "+" : "",
        exact_size(arena, result->measured), share, exact_size(arena, result->limit),
        stages_clause(result));
}

static const char *measurement_text(Arena *arena, const Gate *gate, const RuleResult *result) {
    switch (result->rule) {
    case RULE_NO_OOM:
        return ooms_text(arena, result);
    case RULE_NO_LEAK:
        return leaks_text(arena, result);
    case RULE_MAX_GROWTH:
        return growth_text(arena, gate, result);
    default:
        return peak_text(arena, result);
    }
}

static const char *shortfall_text(Arena *arena, const Gate *gate, const RuleResult *result) {
    const char *why = shortfall_phrase(result->shortfall);
    bool is_of_run = result->shortfall == SHORTFALL_CRASH ||
                     result->shortfall == SHORTFALL_FAILED ||
                     result->shortfall == SHORTFALL_WENT_ON;
    const char *subject = is_of_run ? "run" : "input";
    if (result->shortfall == SHORTFALL_HOST_ONLY) {
        return arena_printf(arena, "the input %s, and no GPU's; -d -1 checks the host", why);
    }
    if (result->rule == RULE_NO_OOM || result->rule == RULE_NO_LEAK) {
        return arena_printf(arena, "the %s %s, so one could be missed", subject, why);
    }
    return arena_printf(arena, "the %s %s, so its peak is only a lower bound: %s",
                        result->obstacle == OBSTACLE_BASELINE_SHORTFALL ? "baseline" : subject, why,
                        measurement_text(arena, gate, result));
}

const char *result_text(Arena *arena, const Gate *gate, const RuleResult *result) {
    switch (result->obstacle) {
    case OBSTACLE_NONE:
        return measurement_text(arena, gate, result);
    case OBSTACLE_NO_DEVICE:
        return "the input has no device to check";
    case OBSTACLE_NOT_RECORDED:
        return result->rule == RULE_NO_OOM ? "the input has no trace that would show one"
                                           : arena_printf(arena, "the input has no %s figure",
                                                          measure_name(rule_measure(result->rule)));
    case OBSTACLE_TOO_FEW_STEPS:
        return "too few steps to tell";
    case OBSTACLE_LOST_OOMS:
        return arena_printf(arena, "PyTorch counted %s that the history does not show",
                            counted(result->subject.device->coverage.lost_ooms, "OOM").text);
    case OBSTACLE_NO_BASELINE:
        return result->baseline.input ? arena_printf(arena, "its baseline, %s, has no such device",
                                                     result->baseline.input->path)
                                      : "no one file of the baseline has its path or its rank";
    case OBSTACLE_ONLY_IN_BASELINE:
        return "no input pairs with it";
    default:
        return shortfall_text(arena, gate, result);
    }
}

const char *result_blame(Arena *arena, const RuleResult *result) {
    if (result->sites.count == 0) {
        return NULL;
    }
    switch (result->rule) {
    case RULE_NO_OOM:
        return arena_printf(arena, "at event %s, %s", count_text(result->oom->event).text,
                            request_phrase(arena, result->oom));
    case RULE_NO_LEAK:
        return leaks_phrase(arena, &result->leaks);
    case RULE_MAX_GROWTH:
        return arena_printf(arena, "grown: %s", changes_phrase(arena, &result->sites));
    default:
        return arena_printf(arena, "largest at the allocated peak: %s",
                            top_sites_phrase(arena, &result->sites));
    }
}

const char *gate_tally(Arena *arena, const Gate *gate) {
    const size_t *counts = gate->counts;
    const char *unreadable =
        gate->unreadable.count == 0
            ? ""
            : arena_printf(arena, "; %s could not be read",
                           counted((int64_t)gate->unreadable.count, "file").text);
    if (gate->results.count == 0) {
        return arena_printf(arena, "%s loaded%s; no rule was given.",
                            counted((int64_t)gate->fleet->inputs.count, "input").text, unreadable);
    }
    bool fails_by_strictness = gate->rules.is_strict && counts[OUTCOME_NOT_CHECKED] > 0;
    return arena_printf(arena, "%zu passed, %zu failed, %zu not checked%s%s",
                        counts[OUTCOME_PASSED], counts[OUTCOME_FAILED], counts[OUTCOME_NOT_CHECKED],
                        fails_by_strictness ? ", which fails under --strict" : "", unreadable);
}
