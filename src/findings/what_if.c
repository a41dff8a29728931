#include "findings/what_if.h"

#include "base/parallel.h"
#include "base/units.h"
#include "changes/edit/evaluator.h"
#include "changes/search/batch_search.h"
#include "findings/incidents.h"
#include "model/coverage.h"

static bool has_delayed_frees(const Workload *workload) {
    for (size_t i = 0; i < workload->requests.count; i++) {
        const Request *request = &workload->requests.items[i];
        if (request->released - 1 > request->freed) {
            return true;
        }
    }
    return false;
}

static int64_t counted_peak(const DeviceStudy *device) {
    return process_peak(device->summary, MEASURE_ALLOCATED);
}

static unsigned caveats_of_recording(const DeviceStudy *device, const Replayer *replayer) {
    const Workload *workload = &device->run->workload;
    unsigned caveats = 0;
    if (replayer->differs_at != NEVER) {
        caveats |= device->recording->settings.padding > 0 ? CAVEAT_OTHER_BACKEND : CAVEAT_DIFFERS;
    }
    caveats |= run_reserved(device->run, START) > 0 ? CAVEAT_BEGAN_LATE : 0;
    for (size_t i = 0; i < workload->failures.count; i++) {
        caveats |= workload->failures.items[i].survived ? CAVEAT_CAUGHT_OOMS : CAVEAT_ENDS_AT_OOM;
    }
    if (peak_is_lower_bound(device->summary) && !(caveats & CAVEAT_ENDS_AT_OOM)) {
        caveats |= CAVEAT_LOWER_BOUND;
    }
    if (counted_peak(device) > device->summary->peak.bytes[MEASURE_ALLOCATED]) {
        caveats |= CAVEAT_PEAK_LOST;
    }
    caveats |= has_private_pool(workload) ? CAVEAT_PRIVATE_POOLS : 0;
    return caveats | (has_delayed_frees(workload) ? CAVEAT_DELAYED_FREES : 0);
}

static unsigned caveats_of_scenario(const Scenario *scenario, const Replayer *replayer) {
    const Settings *settings = &scenario->settings;
    bool has_fraction = settings->memory_fraction < 1;
    bool has_cap =
        scenario->limits.is_cap || (has_fraction && scenario->limits.device_total != NO_LIMIT);
    return (scenario->starts_afresh ? CAVEAT_AFRESH : 0) |
           (scenario->limits.is_cap ? CAVEAT_CAP_ASSUMED : 0) |
           (has_fraction && !has_cap ? CAVEAT_FRACTION_IDLE : 0) |
           (settings->collection_threshold > 0 && !has_cap && !has_fraction ? CAVEAT_COLLECTION_IDLE
                                                                            : 0) |
           (settings->expandable_segments && !replayer->can_expand ? CAVEAT_CANNOT_EXPAND : 0);
}

static Grounds grounds_of(const DeviceStudy *device, const Replayer *replayer, const char *conf,
                          unsigned caveats) {
    caveats |= caveats_of_recording(device, replayer);
    bool is_estimate =
        (caveats & (CAVEAT_DIFFERS | CAVEAT_OTHER_BACKEND | CAVEAT_AFRESH | CAVEAT_CAP_ASSUMED)) !=
        0;
    return (Grounds){device,
                     conf,
                     is_estimate ? BASIS_ESTIMATE : BASIS_REPLAY,
                     caveats,
                     replayer->differs_at,
                     device->summary->peak};
}

/* With other settings or less room, the unrecorded start would have left other segments. */
static void doubt_late_start(Grounds *grounds) {
    if (grounds->caveats & CAVEAT_BEGAN_LATE) {
        grounds->basis = BASIS_ESTIMATE;
    }
}

static void keep_picture(Arena *arena, Grounds *grounds, const Scenario *scenario,
                         const Simulation *simulation) {
    Run *run = NEW(arena, Run);
    *run = (Run){*scenario->workload, simulation->placement, {true, true, true, true}};
    run_add_up(arena, run);
    grounds->replayed = run;
    grounds->replayed_until =
        simulation->ending == ENDING_FITS ? run->workload.end : simulation->moment;
}

/* Returns their edit of the whole run. */
static Edit *apply_changes(Arena *arena, Prediction *prediction, const DeviceStudy *device,
                           const ChangeVec *changes) {
    const Account *account = whole_account(device);
    Moment peak = device->completion ? device->completion->peak.moment : device->peak_moment;
    Edit *edit = edit_new(arena, account);
    for (size_t i = 0; i < changes->count; i++) {
        Arena *scratch = arena_new(arena);
        edit_merge(edit,
                   plan_add(arena, scratch, &prediction->plan, account, changes->items[i], peak));
        arena_free(scratch);
    }
    return edit;
}

static int64_t reachable_of(const DeviceStudy *device) {
    const OomVec *ooms = &device->summary->ooms;
    return ooms->count > 0 ? VEC_LAST(ooms).reachable : UNKNOWN;
}

static Scenario scenario_for(Arena *arena, const Replayer *replayer, const Question *question,
                             const char *conf, const Edit *edit) {
    Scenario scenario = scenario_new(arena, replayer, edit);
    Settings settings = question->conf ? settings_parse(arena, conf) : scenario.settings;
    settings.expandable_segments |= question->expands;
    scenario_set_settings(&scenario, replayer, settings);
    if (question->capacity != UNKNOWN) {
        scenario.limits = limits_of_device(arena, question->capacity);
    } else {
        scenario.limits.device_total = device_total_of(replayer->recording);
    }
    return scenario;
}

/* Nothing tells what a change to the program would make of a peak that the history lacks. */
static void count_lost_peak(Prediction *prediction, const Question *question) {
    const DeviceSummary *summary = prediction->grounds.device->summary;
    int64_t *recorded = prediction->grounds.recorded.bytes;
    if (question->changes.count > 0 || prediction->plan.fits == ANSWER_NO) {
        return;
    }
    recorded[MEASURE_ALLOCATED] = process_peak(summary, MEASURE_ALLOCATED);
    recorded[MEASURE_RESERVED] = process_peak(summary, MEASURE_RESERVED);
    prediction->plan.peak = recorded[MEASURE_ALLOCATED];
    prediction->simulation.peak_reserved = UNKNOWN;
    if (prediction->capacity != UNKNOWN && prediction->plan.peak > prediction->capacity) {
        prediction->plan.fits = ANSWER_NO;
    } else if (!question->conf && !question->expands &&
               prediction->simulation.ending == ENDING_FITS && !peak_is_lower_bound(summary) &&
               recorded[MEASURE_RESERVED] <= prediction->capacity) {
        prediction->plan.fits = ANSWER_YES;
    }
}

/* A lower bound can fail a capacity, and never fits one. */
static void heed_coverage(Prediction *prediction, const Question *question) {
    unsigned caveats = prediction->grounds.caveats;
    if (caveats & (CAVEAT_LOWER_BOUND | CAVEAT_PEAK_LOST) && prediction->plan.fits == ANSWER_YES) {
        prediction->plan.fits = ANSWER_UNKNOWN;
    }
    if (caveats & CAVEAT_PEAK_LOST) {
        count_lost_peak(prediction, question);
        prediction->largest_batch = -1;
    }
}

/* Past the OOM that ended the recording, the peaks are those of the completed run. */
static void go_on_to_the_end(Arena *arena, Prediction *prediction, Scenario whole) {
    Simulation simulation = scenario_run(arena, &whole);
    prediction->fails_later = simulation.ending == ENDING_FAILS;
    if (prediction->fails_later) {
        whole.limits = limits_of_device(arena, NO_LIMIT);
        simulation = scenario_run(arena, &whole);
    }
    prediction->plan.peak = simulation.peak_allocated;
    prediction->simulation.peak_reserved = simulation.peak_reserved;
    prediction->grounds.basis = BASIS_ESTIMATE;
}

static const Plan *further_plan(Arena *arena, const Prediction *prediction,
                                const Question *question, const Replayer *replayer,
                                Settings settings) {
    const DeviceStudy *device = prediction->grounds.device;
    const Incident *crash = fatal_incident(device);
    bool has_unknown_rest = (crash && !device->completion) ||
                            (prediction->grounds.caveats & (CAVEAT_LOWER_BOUND | CAVEAT_PEAK_LOST));
    if (prediction->plan.fits == ANSWER_YES || prediction->capacity == UNKNOWN ||
        has_unknown_rest) {
        return NULL;
    }
    PlanRequest request = {whole_account(device),
                           device->completion,
                           replayer,
                           crash && question->capacity == UNKNOWN ? crash->capacity
                                                                  : prediction->capacity,
                           device->floor.total,
                           question->changes,
                           {.conf = prediction->grounds.conf, .settings = settings},
                           crash && keeps_growing(crash)};
    return find_plan(arena, &request);
}

Prediction *what_if_predict(Arena *arena, const DeviceStudy *device, const Question *question,
                            bool wants_picture) {
    const Recording *recording = device->recording;
    Replayer replayer = replayer_new(arena, recording);
    const char *conf = question->conf ? question->conf : recorded_conf(arena, recording);
    conf = question->expands ? conf_with(arena, conf, "expandable_segments", "True") : conf;
    Prediction *prediction = NEW(arena, Prediction);
    Edit *edit = apply_changes(arena, prediction, device, &question->changes);
    Scenario scenario = scenario_for(
        arena, &replayer, question, conf,
        device->completion ? plan_edit(arena, &prediction->plan, &device->account) : edit);
    scenario.wants_placement = wants_picture;
    prediction->simulation = scenario_run(arena, &scenario);
    prediction->grounds =
        grounds_of(device, &replayer, conf, caveats_of_scenario(&scenario, &replayer));
    prediction->capacity =
        question->capacity != UNKNOWN ? question->capacity : reachable_of(device);
    prediction->expands = question->expands;
    prediction->plan.peak = prediction->simulation.peak_allocated;
    prediction->plan.fits = prediction->simulation.ending == ENDING_GETS_PAST
                                ? ANSWER_UNKNOWN
                                : answer_of(prediction->simulation.ending == ENDING_FITS);
    if (plan_basis(&prediction->plan) == BASIS_ESTIMATE) {
        prediction->grounds.basis = BASIS_ESTIMATE;
    }
    if (wants_picture) {
        keep_picture(arena, &prediction->grounds, &scenario, &prediction->simulation);
    }
    if (device->completion && prediction->simulation.ending == ENDING_GETS_PAST) {
        go_on_to_the_end(arena, prediction, scenario_for(arena, &replayer, question, conf, edit));
    }
    /* With the allocator as it was, blocks keep their recorded sizes, as they do in the savings. */
    if (!question->conf && !question->expands && question->capacity == UNKNOWN) {
        Evaluator evaluator = evaluator_new(arena, edit->run, whole_window_of(device));
        prediction->plan.peak = evaluate(&evaluator, edit);
    } else {
        doubt_late_start(&prediction->grounds);
    }
    prediction->largest_batch =
        question->capacity == UNKNOWN
            ? -1
            : largest_batch_factor(arena, edit->account, &replayer, scenario, edit);
    heed_coverage(prediction, question);
    prediction->further = further_plan(arena, prediction, question, &replayer, scenario.settings);
    return prediction;
}

typedef struct {
    const Replayer *replayer;
    Scenario recorded;
    Ranking *ranking;
    int64_t least; /* a peak that PyTorch counted, and that the history lacks */
} Search;

/* A run may fit by luck and fail with a little more, so the size that is printed is tried too. */
static int64_t printed_capacity(Arena *arena, Scenario scenario, int64_t smallest) {
    enum { MOST_TRIES = 16 };
    int64_t capacity = size_rounded_up(smallest);
    for (int i = 0; i < MOST_TRIES && capacity != smallest; i++) {
        Simulation simulation = try_capacity(arena, scenario, capacity);
        if (gets_through(&simulation)) {
            break;
        }
        capacity = size_rounded_up(capacity + 1);
    }
    return capacity;
}

static void measure(Arena *arena, const Search *search, Scenario scenario, int64_t *smallest,
                    int64_t *printed) {
    *smallest = max_i64(smallest_capacity(arena, scenario), search->least);
    *printed = printed_capacity(arena, scenario, *smallest);
}

/* The last index is the recorded settings'. */
static void search_capacity(void *context, size_t index, Arena *arena) {
    Search *search = context;
    Scenario scenario = search->recorded;
    if (index == search->ranking->settings.count) {
        measure(arena, search, scenario, &search->ranking->smallest_capacity,
                &search->ranking->printed_capacity);
        return;
    }
    RankedSetting *setting = &search->ranking->settings.items[index];
    scenario_set_settings(&scenario, search->replayer, setting->option.settings);
    measure(arena, search, scenario, &setting->smallest_capacity, &setting->printed_capacity);
}

static void sort_settings(Ranking *ranking) {
    RankedSetting *items = ranking->settings.items;
    for (size_t i = 0; i < ranking->settings.count; i++) {
        RankedSetting setting = items[i];
        for (size_t k = i; k > 0 && items[k - 1].smallest_capacity > setting.smallest_capacity;
             k--) {
            items[k] = items[k - 1];
            items[k - 1] = setting;
        }
        ranking->helpful +=
            setting.smallest_capacity <=
            ranking->smallest_capacity - max_i64(ranking->smallest_capacity / 100, 1);
    }
}

Ranking *what_if_rank(Arena *arena, const DeviceStudy *device, bool wants_picture) {
    Replayer replayer = replayer_new(arena, device->recording);
    Ranking *ranking = NEW(arena, Ranking);
    SettingOptionVec options = setting_options(arena, &replayer);
    for (size_t i = 0; i < options.count; i++) {
        VEC_PUSH(arena, &ranking->settings, (RankedSetting){options.items[i]});
    }
    Search search = {&replayer, scenario_new(arena, &replayer, NULL), ranking};
    search.least =
        caveats_of_recording(device, &replayer) & CAVEAT_PEAK_LOST ? counted_peak(device) : 0;
    parallel_with_arenas(arena, options.count + 1, device->study->jobs, search_capacity, &search);
    sort_settings(ranking);
    Scenario best = search.recorded;
    if (ranking->helpful > 0) {
        scenario_set_settings(&best, &replayer, ranking->settings.items[0].option.settings);
    }
    ranking->grounds = grounds_of(device, &replayer, recorded_conf(arena, device->recording),
                                  best.starts_afresh ? CAVEAT_AFRESH : 0);
    doubt_late_start(&ranking->grounds);
    if (wants_picture) {
        best.limits = limits_of_device(arena, ranking->helpful > 0
                                                  ? ranking->settings.items[0].smallest_capacity
                                                  : ranking->smallest_capacity);
        best.wants_placement = true;
        Simulation simulation = scenario_run(arena, &best);
        keep_picture(arena, &ranking->grounds, &best, &simulation);
    }
    return ranking;
}
