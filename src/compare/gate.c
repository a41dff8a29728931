#include "compare/gate.h"

#include "base/key_ids.h"
#include "compare/pairing.h"
#include "compare/site_match.h"

#include <math.h>

enum { MOST_SITES_BLAMED = 3 };

Measure rule_measure(Rule rule) {
    return rule == RULE_MAX_RESERVED ? MEASURE_RESERVED : MEASURE_ALLOCATED;
}

int64_t gated_peak(const RuleResult *result, const DeviceSummary *device) {
    return result->stage == STAGE_UNKNOWN ? process_peak(device, MEASURE_ALLOCATED)
                                          : device->stages.bytes[result->stage];
}

const char *rule_name(Rule rule) {
    static const char *const names[] = {"max-peak", "max-reserved", "no-oom", "no-leak",
                                        "max-growth"};
    return names[rule];
}

/* Pinned memory in a snapshot has segments; the CPU's tensors in a profile have none. */
static bool is_host_of_profile(const DeviceSummary *device) {
    return device->device == HOST_DEVICE && device->peak.bytes[MEASURE_RESERVED] == UNKNOWN;
}

static Shortfall gate_shortfall(const Gate *gate, const DeviceSummary *device) {
    Scope scope = gate->rules.scope;
    if (!device) {
        return SHORTFALL_NONE;
    }
    if (is_host_of_profile(device) && !scope.is_host) {
        return SHORTFALL_HOST_ONLY;
    }
    if (is_window(device) && !scope.is_window) {
        return SHORTFALL_WINDOW;
    }
    return peak_is_lower_bound(device) ? device->coverage.shortfall : SHORTFALL_NONE;
}

/* Sites are known only at the history's peak. */
static bool shows_its_peak(const DeviceSummary *device) {
    return process_peak(device, MEASURE_ALLOCATED) == device_peak(device);
}

static RuleResult result_new(const Gate *gate, Rule rule, Checked subject, int64_t limit) {
    return (RuleResult){
        .rule = rule,
        .obstacle = subject.device ? OBSTACLE_NONE : OBSTACLE_NO_DEVICE,
        .subject = subject,
        .shortfall = gate_shortfall(gate, subject.device),
        .limit = limit,
        .measured = UNKNOWN,
        .stage = STAGE_UNKNOWN,
    };
}

/* A lower bound can fail a limit, but cannot pass one. */
static void record(Arena *arena, Gate *gate, RuleResult result) {
    if (result.obstacle == OBSTACLE_NONE && result.measured > result.limit) {
        result.outcome = OUTCOME_FAILED;
    } else {
        if (result.obstacle == OBSTACLE_NONE && result.shortfall != SHORTFALL_NONE) {
            result.obstacle = OBSTACLE_SHORTFALL;
        }
        result.outcome = result.obstacle == OBSTACLE_NONE ? OUTCOME_PASSED : OUTCOME_NOT_CHECKED;
        result.sites.count = 0;
    }
    gate->counts[result.outcome]++;
    VEC_PUSH(arena, &gate->results, result);
}

static RuleResult check_peak(const Gate *gate, Checked subject, Rule rule, int64_t limit) {
    RuleResult result = result_new(gate, rule, subject, limit);
    if (!subject.device) {
        return result;
    }
    result.measured = process_peak(subject.device, rule_measure(rule));
    result.obstacle = result.measured == UNKNOWN ? OBSTACLE_NOT_RECORDED : OBSTACLE_NONE;
    if (shows_its_peak(subject.device)) {
        result.sites = subject.device->sites;
        result.sites.count = min_size(result.sites.count, MOST_SITES_BLAMED);
    }
    return result;
}

/* A rule about what happened is hindered only by events that are missing. One OOM may lie in any
 * of those, whereas a leak shows in whichever steps remain. */
static RuleResult result_about_events(const Gate *gate, Rule rule, Checked subject) {
    RuleResult result = result_new(gate, rule, subject, 0);
    Shortfall shortfall = result.shortfall;
    bool misses_none = shortfall == SHORTFALL_CRASH || shortfall == SHORTFALL_UNDERCOUNT;
    bool misses_steps = shortfall == SHORTFALL_FAILED || shortfall == SHORTFALL_WENT_ON ||
                        shortfall == SHORTFALL_WRAPPED;
    if (misses_none || (misses_steps && rule == RULE_NO_LEAK)) {
        result.shortfall = SHORTFALL_NONE;
    }
    return result;
}

static RuleResult check_ooms(Arena *arena, const Gate *gate, Checked subject) {
    RuleResult result = result_about_events(gate, RULE_NO_OOM, subject);
    if (!subject.device) {
        return result;
    }
    if (!subject.device->ooms_known) {
        result.obstacle = result.shortfall ? OBSTACLE_SHORTFALL : OBSTACLE_NOT_RECORDED;
        return result;
    }
    OomVec ooms = ooms_that_count(arena, subject.device);
    result.measured = (int64_t)ooms.count;
    if (ooms.count > 0) {
        result.oom = &VEC_LAST(&ooms);
        VEC_PUSH(arena, &result.sites, (SiteTotal){result.oom->site, result.oom->size});
    } else if (subject.device->coverage.shortfall == SHORTFALL_CRASH) {
        result.measured = 1; /* The history has lost it, but the process is known to have died. */
    } else if (subject.device->coverage.lost_ooms > 0) {
        result.obstacle = OBSTACLE_LOST_OOMS;
    }
    return result;
}

void gate_allow_leak(Arena *arena, GateRules *rules, const char *pattern) {
    if (!rules->no_leak) {
        fail(STATUS_USAGE, "--allow-leak goes with --no-leak");
    }
    /* An unset variable in a script would otherwise excuse every leak. */
    if (!*pattern) {
        fail(STATUS_USAGE, "--allow-leak takes a regular expression, which must not be empty");
    }
    VEC_PUSH(arena, &rules->allowed_leaks, pattern_compile(arena, "--allow-leak", pattern));
}

static bool is_allowed(const GateRules *rules, const char *name) {
    for (size_t i = 0; name && i < rules->allowed_leaks.count; i++) {
        if (regexec(rules->allowed_leaks.items[i], name, 0, NULL, 0) == 0) {
            return true;
        }
    }
    return false;
}

static RuleResult check_leaks(Arena *arena, const Gate *gate, Checked subject) {
    RuleResult result = result_about_events(gate, RULE_NO_LEAK, subject);
    if (!subject.device) {
        return result;
    }
    if (!subject.device->leaks_known) {
        result.obstacle = result.shortfall ? OBSTACLE_SHORTFALL : OBSTACLE_TOO_FEW_STEPS;
        return result;
    }
    for (size_t i = 0; i < subject.device->leaks.count; i++) {
        Growth leak = subject.device->leaks.items[i];
        bool is_excused =
            is_allowed(&gate->rules, leak.site.text) || is_allowed(&gate->rules, leak.holder.path);
        VEC_PUSH(arena, is_excused ? &result.excused : &result.leaks, leak);
    }
    const GrowthVec *leaks = &result.leaks;
    result.measured = (int64_t)leaks->count;
    for (size_t i = 0; i < min_size(leaks->count, MOST_SITES_BLAMED); i++) {
        VEC_PUSH(arena, &result.sites,
                 (SiteTotal){leaks->items[i].site, leaks->items[i].bytes_per_step});
    }
    return result;
}

static int64_t growth_limit(const GateRules *rules, int64_t old_peak) {
    if (rules->max_growth_bytes != UNKNOWN) {
        return rules->max_growth_bytes;
    }
    return (int64_t)fmin((double)old_peak * rules->max_growth_percent / 100, (double)MAX_SIZE);
}

/* The higher of two stages would hide any growth of the other. */
static void look_for_grown_stage(const GateRules *rules, RuleResult *result) {
    for (Stage stage = 0; stage < STAGE_UNKNOWN && result->measured <= result->limit; stage++) {
        int64_t old_peak = result->baseline.device->stages.bytes[stage];
        int64_t peak = result->subject.device->stages.bytes[stage];
        if (old_peak != UNKNOWN && peak != UNKNOWN &&
            peak - old_peak > growth_limit(rules, old_peak)) {
            result->stage = stage;
            result->limit = growth_limit(rules, old_peak);
            result->measured = peak - old_peak;
        }
    }
}

static RuleResult check_growth(Arena *arena, const Gate *gate, Checked subject, Checked baseline) {
    RuleResult result = result_new(gate, RULE_MAX_GROWTH, subject, gate->rules.max_growth_bytes);
    result.baseline = baseline;
    if (!baseline.device) {
        result.obstacle = subject.device ? OBSTACLE_NO_BASELINE : OBSTACLE_NO_DEVICE;
        return result;
    }
    int64_t old_peak = process_peak(baseline.device, MEASURE_ALLOCATED);
    result.limit = growth_limit(&gate->rules, old_peak);
    result.measured = process_peak(subject.device, MEASURE_ALLOCATED) - old_peak;
    look_for_grown_stage(&gate->rules, &result);
    if (result.measured <= result.limit) {
        return result;
    }
    /* Being above a lower bound shows no growth, unless both sides fall short in the same way. */
    Shortfall old_shortfall = gate_shortfall(gate, baseline.device);
    if (old_shortfall != SHORTFALL_NONE && old_shortfall != result.shortfall) {
        result.obstacle = OBSTACLE_BASELINE_SHORTFALL;
        result.shortfall = old_shortfall;
        return result;
    }
    if (result.stage == STAGE_UNKNOWN && shows_its_peak(baseline.device) &&
        shows_its_peak(subject.device)) {
        SiteChangeVec changes =
            site_changes_between(arena, &baseline.device->sites, &subject.device->sites);
        result.sites = leading_changes(arena, &changes, 1);
    }
    return result;
}

/* `baseline` is used only if the rules have one. */
static void check_subject(Arena *arena, Gate *gate, Checked subject, Checked baseline) {
    const GateRules *rules = &gate->rules;
    if (rules->max_peak != UNKNOWN) {
        record(arena, gate, check_peak(gate, subject, RULE_MAX_PEAK, rules->max_peak));
    }
    if (rules->max_reserved != UNKNOWN) {
        record(arena, gate, check_peak(gate, subject, RULE_MAX_RESERVED, rules->max_reserved));
    }
    if (rules->no_oom) {
        record(arena, gate, check_ooms(arena, gate, subject));
    }
    if (rules->no_leak) {
        record(arena, gate, check_leaks(arena, gate, subject));
    }
    if (rules->baseline) {
        record(arena, gate, check_growth(arena, gate, subject, baseline));
    }
}

static void check_input(Arena *arena, Gate *gate, const InputSummary *input,
                        const InputSummary *baseline) {
    for (size_t i = 0; i < input->devices.count; i++) {
        const DeviceSummary *device = &input->devices.items[i];
        if (!is_set_aside(input, device)) {
            const DeviceSummary *old = baseline ? pair_device(input, device, baseline) : NULL;
            check_subject(arena, gate, (Checked){input, device}, (Checked){baseline, old});
        }
    }
    if (input->devices.count == 0) {
        check_subject(arena, gate, (Checked){input, NULL}, (Checked){baseline, NULL});
    }
}

/* A rank that died before it could save anything shows only as a baseline with no partner. */
static void list_unused_baselines(Arena *arena, Gate *gate) {
    KeyIds used = {.arena = arena};
    for (size_t i = 0; i < gate->results.count; i++) {
        key_id(&used, (uintptr_t)gate->results.items[i].baseline.device);
    }
    const Fleet *baseline = gate->rules.baseline;
    for (size_t i = 0; i < baseline->members.count; i++) {
        const Member *member = &baseline->members.items[i];
        if (!is_set_aside(member->input, member->device) &&
            !key_is_known(&used, (uintptr_t)member->device)) {
            RuleResult result = result_new(gate, RULE_MAX_GROWTH,
                                           (Checked){member->input, member->device}, UNKNOWN);
            result.obstacle = OBSTACLE_ONLY_IN_BASELINE;
            record(arena, gate, result);
        }
    }
}

Gate *gate_check(Arena *arena, const Fleet *fleet, const GateRules *rules, TextVec unreadable) {
    Gate *gate = NEW(arena, Gate);
    *gate = (Gate){fleet, *rules, unreadable};
    const Fleet *baseline = rules->baseline;
    const uint32_t *partners = baseline ? pair_inputs(arena, fleet, baseline) : NULL;
    for (size_t i = 0; i < fleet->inputs.count; i++) {
        bool has_partner = baseline && partners[i] != NO_INDEX;
        check_input(arena, gate, &fleet->inputs.items[i],
                    has_partner ? &baseline->inputs.items[partners[i]] : NULL);
    }
    for (size_t i = 0; rules->earlier && i < rules->earlier->members.count; i++) {
        const Member *member = &rules->earlier->members.items[i];
        record(arena, gate, check_ooms(arena, gate, (Checked){member->input, member->device}));
    }
    if (baseline) {
        list_unused_baselines(arena, gate);
    }
    gate->passed = unreadable.count == 0 && gate->counts[OUTCOME_FAILED] == 0 &&
                   !(rules->is_strict && gate->counts[OUTCOME_NOT_CHECKED] > 0);
    return gate;
}
