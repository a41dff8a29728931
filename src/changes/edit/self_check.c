#include "changes/edit/self_check.h"

#include "allocator/simulator.h"

/* Finer than the 2 MiB by which the reserved bytes move. */
#define CAP_STEP (MIB / 4)

typedef struct {
    Moment moment;     /* or NEVER */
    bool was_stricter; /* there, the replay had failed or had reserved less */
} Difference;

static Difference first_difference(Arena *arena, const Scenario *scenario) {
    Arena *scratch = arena_new(arena);
    Simulation simulation = simulate(scratch, scenario);
    arena_free(scratch);
    const Workload *workload = scenario->workload;
    bool fails = simulation.ending == ENDING_FAILS;
    bool fails_as_recorded = fails && workload->failures.count > 0 &&
                             simulation.moment == VEC_LAST(&workload->failures).moment;
    if (simulation.ending == ENDING_FITS || fails_as_recorded) {
        return (Difference){NEVER};
    }
    int64_t recorded = run_reserved(scenario->recorded, simulation.moment);
    return (Difference){simulation.moment, fails || simulation.reserved < recorded};
}

/* Garbage is collected above a share of the cap. A snapshot has neither the device's size nor a
 * fraction that was set by a call, so this looks for a cap that explains what was released. */
static Moment follow_under_some_cap(Arena *arena, Scenario scenario) {
    const Run *run = scenario.recorded;
    int64_t most = staircase_highest(&run->placement.reserved, whole_window(&run->workload)).bytes;
    double uncollected = (double)most / scenario.settings.collection_threshold;
    int64_t high = (int64_t)min_double(uncollected, (double)MAX_SIZE) + 1;
    Moment furthest = START;
    for (int64_t low = most; low <= high && furthest != NEVER;) {
        int64_t cap = low + (high - low) / 2;
        Level level = {START, cap};
        scenario.limits = (Limits){{&level, 1, 1}, .is_cap = true, .device_total = NO_LIMIT};
        Difference difference = first_difference(arena, &scenario);
        furthest = (Moment)max_i64(furthest, difference.moment);
        if (difference.was_stricter) {
            low = cap + CAP_STEP;
        } else {
            high = cap - CAP_STEP;
        }
    }
    return furthest;
}

/* The device is as large as the recording shows at each moment, so it refuses what it refused. */
static Moment follow(Arena *arena, const Recording *recording, int64_t device_total,
                     bool ties_by_age) {
    const Run *run = &recording->run;
    Scenario scenario = {run,
                         &run->workload,
                         run->edges,
                         recording->settings,
                         {run->placement.reserved, .device_total = device_total},
                         .ties_by_age = ties_by_age,
                         .stops_at_difference = true};
    Moment moment = first_difference(arena, &scenario).moment;
    if (moment == NEVER || recording->settings.collection_threshold == 0) {
        return moment;
    }
    return (Moment)max_i64(moment, follow_under_some_cap(arena, scenario));
}

SelfCheck self_check(Arena *arena, const Recording *recording, int64_t device_total) {
    Moment by_address = follow(arena, recording, device_total, false);
    Moment by_age = by_address == NEVER ? START : follow(arena, recording, device_total, true);
    return (SelfCheck){(Moment)max_i64(by_address, by_age), by_age > by_address};
}
