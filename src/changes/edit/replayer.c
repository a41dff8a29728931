#include "changes/edit/replayer.h"

#include "allocator/platform.h"
#include "allocator/shortage.h"
#include "changes/edit/self_check.h"

#include <math.h>

/* Drivers hand out memory in pages of this size. */
#define CAPACITY_STEP (2 * MIB)

enum { CAPACITY_STEPS_PER_WHOLE = 1000 };

int64_t device_total_of(const Recording *recording) {
    const Device *device = recording->device;
    return device->has_facts && device->facts.total_memory > 0 ? device->facts.total_memory
                                                               : NO_LIMIT;
}

/* PyTorch keeps one entry unless it is told otherwise. That is no history, but an OOM there can
 * still be tried again. */
static bool has_history(const Run *run) {
    return run->workload.end > (run_reserved(run, START) > 0 ? 1 : 0) ||
           run->workload.failures.count > 0;
}

bool can_be_replayed(const Recording *recording) {
    return recording->snapshot->tells.allocator && recording->device->number != HOST_DEVICE &&
           has_history(&recording->run);
}

Replayer replayer_new(Arena *arena, const Recording *recording) {
    SelfCheck check = self_check(arena, recording, device_total_of(recording));
    return (Replayer){recording, check.ties_by_age, check.differs_at,
                      limits_shown_by_ooms(arena, &recording->run, &recording->settings),
                      platform_can_expand(recording->snapshot, &recording->settings)};
}

Scenario scenario_new(Arena *arena, const Replayer *replayer, const Edit *edit) {
    const Run *run = edit ? edit->run : &replayer->recording->run;
    Scenario scenario = {
        &replayer->recording->run, &run->workload,       run->edges, replayer->recording->settings,
        replayer->recorded_limits, replayer->ties_by_age};
    if (edit && !edit_is_empty(edit)) {
        Workload *workload = NEW(arena, Workload);
        *workload = edited_workload(arena, edit);
        scenario.workload = workload;
        scenario.edges = edges_in_order(arena, workload);
        /* A larger block does not fit where the older one was. */
        for (uint32_t i = 0; i < request_count(run) && !scenario.starts_afresh; i++) {
            scenario.starts_afresh =
                request_at(run, i)->born == START && edited_factor(edit, i) > 1;
        }
    }
    return scenario;
}

/* In the other mode, the process would never have had the segments that the recording begins with.
 */
void scenario_set_settings(Scenario *scenario, const Replayer *replayer, Settings settings) {
    const Recording *recording = replayer->recording;
    settings.padding = recording->settings.padding;
    scenario->settings = settings;
    scenario->starts_afresh |=
        settings.expandable_segments != recording->settings.expandable_segments &&
        run_reserved(&recording->run, START) > 0;
}

Simulation scenario_run(Arena *arena, Scenario *scenario) {
    Simulation simulation = simulate(arena, scenario);
    if (simulation.ending == ENDING_FAILS && simulation.moment == START &&
        !scenario->starts_afresh) {
        scenario->starts_afresh = true;
        simulation = simulate(arena, scenario);
    }
    return simulation;
}

Simulation try_capacity(Arena *arena, Scenario scenario, int64_t capacity) {
    Arena *scratch = arena_new(arena);
    scenario.limits = limits_of_device(scratch, capacity);
    Simulation simulation = scenario_run(scratch, &scenario);
    arena_free(scratch);
    return (Simulation){simulation.ending, simulation.moment,
                        .peak_allocated = simulation.peak_allocated,
                        .peak_reserved = simulation.peak_reserved};
}

/* A try that fails stops there, and one that fits runs to the end. Where failures come early, as in
 * a long run of like steps, it is cheaper to creep up from below than to halve the range. */
static double share_to_try(const Workload *workload, Moment failure) {
    return fmin(fmax(2.0 * failure / workload->end, 1.0 / 16), 1.0 / 2);
}

typedef struct {
    int64_t low;  /* fails */
    int64_t high; /* gets through */
    int64_t step;
    Moment failure; /* at `low` */
} Bracket;

static int64_t narrow(Arena *arena, Scenario scenario, Bracket bracket) {
    while (bracket.high - bracket.low > bracket.step) {
        double range = (double)(bracket.high - bracket.low);
        int64_t stride = (int64_t)(range * share_to_try(scenario.workload, bracket.failure));
        int64_t capacity =
            (bracket.low + max_i64(stride, bracket.step)) / CAPACITY_STEP * CAPACITY_STEP;
        Simulation simulation = try_capacity(arena, scenario, capacity);
        if (gets_through(&simulation)) {
            bracket.high = capacity;
        } else {
            bracket.low = capacity;
            bracket.failure = simulation.moment;
        }
    }
    return bracket.high;
}

/* A run may fit by luck, since less room empties the cache at other moments. This moves the
 * bracket's low end to a slightly larger capacity that fails, if it finds one. */
static bool fails_with_more(Arena *arena, Scenario scenario, int64_t capacity, Bracket *bracket) {
    static const int64_t parts_more[] = {50, 200};
    for (size_t i = 0; i < COUNT_OF(parts_more); i++) {
        int64_t larger = round_up(capacity + capacity / parts_more[i], CAPACITY_STEP);
        if (larger >= bracket->high) {
            continue;
        }
        Simulation simulation = try_capacity(arena, scenario, larger);
        if (!gets_through(&simulation)) {
            bracket->low = larger;
            bracket->failure = simulation.moment;
            return true;
        }
    }
    return false;
}

int64_t smallest_capacity(Arena *arena, Scenario scenario) {
    enum { MOST_EVENTS_TO_CONFIRM = 500000, MOST_CONFIRMATIONS = 4 };
    Simulation roomy = try_capacity(arena, scenario, NO_LIMIT);
    double fraction = scenario.settings.memory_fraction > 0 ? scenario.settings.memory_fraction : 1;
    int64_t high =
        round_up((int64_t)min_double((double)roomy.peak_reserved / fraction, (double)MAX_SIZE),
                 CAPACITY_STEP);
    /* Blocks that wait for another stream are waited for when memory runs short. */
    Bracket bracket = {roomy.peak_allocated - 1, high,
                       round_up(max_i64(high / CAPACITY_STEPS_PER_WHOLE, 1), CAPACITY_STEP),
                       run_highest(scenario.recorded, whole_window(scenario.workload)).moment};
    int64_t capacity = narrow(arena, scenario, bracket);
    int confirmations = scenario.workload->end <= MOST_EVENTS_TO_CONFIRM ? MOST_CONFIRMATIONS : 0;
    while (confirmations-- > 0 && fails_with_more(arena, scenario, capacity, &bracket)) {
        capacity = narrow(arena, scenario, bracket);
    }
    return capacity;
}
