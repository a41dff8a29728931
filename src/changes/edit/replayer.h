/* Runs a recording through the simulator, as it was or with other settings, limits and edits. */
#ifndef SNAPVIZ_CHANGES_EDIT_REPLAYER_H
#define SNAPVIZ_CHANGES_EDIT_REPLAYER_H

#include "allocator/simulator.h"
#include "changes/edit/edit.h"

typedef struct {
    const Recording *recording;
    bool ties_by_age;
    /* Where the simulator first leaves the recorded placement under the recorded settings, or
     * NEVER. */
    Moment differs_at;
    /* What the recording's OOMs show of the memory that it could have. Empty if there are none. */
    Limits recorded_limits;
    bool can_expand; /* expandable segments have no effect on some platforms */
} Replayer;

/* Only `snapviz record` notes it. Else NO_LIMIT. */
int64_t device_total_of(const Recording *recording);
bool can_be_replayed(const Recording *recording);
/* Checks the simulator against the recording. */
Replayer replayer_new(Arena *arena, const Recording *recording);

/* With the recorded settings and limits. `edit` may be NULL. */
Scenario scenario_new(Arena *arena, const Replayer *replayer, const Edit *edit);
void scenario_set_settings(Scenario *scenario, const Replayer *replayer, Settings settings);
/* A first state that is too large for the limits is placed afresh, which `scenario` then says. */
Simulation scenario_run(Arena *arena, Scenario *scenario);

static inline bool gets_through(const Simulation *simulation) {
    return simulation->ending != ENDING_FAILS;
}

/* A device on which the scenario gets through, and within a small step of which it does not.
 * The reserved peak on a roomy device overstates that, since nothing there empties the cache. */
int64_t smallest_capacity(Arena *arena, Scenario scenario);
/* The simulation has only its ending and its peaks. */
Simulation try_capacity(Arena *arena, Scenario scenario, int64_t capacity);

#endif
