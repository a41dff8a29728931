/* One device's trace, replayed into the run that it describes. Every analysis starts from here, and
 * none pairs the trace's events for itself. */
#ifndef SNAPVIZ_REPLAY_RECORDING_H
#define SNAPVIZ_REPLAY_RECORDING_H

#include "allocator/settings.h"
#include "replay/known.h"
#include "workload/run.h"

/* What the replay had to work around. */
typedef struct {
    int64_t contradictions;
    bool lacks_free_requested;
    bool lacks_free_completed;
    bool start_is_lower_bound;
} Gaps;

typedef struct {
    const Snapshot *snapshot;
    const Device *device;
    Settings settings;
    Run run;
    uint32_t *owners; /* by event: its request, or NO_INDEX */
    bool has_addresses;
    Gaps gaps;
    KnownTensors known;
} Recording;

Recording *recording_replay(Arena *arena, const Snapshot *snapshot, const Device *device);

static inline Event recorded_event(const Recording *recording, Moment event) {
    return trace_event(&recording->device->events, (size_t)event);
}

static inline bool event_has_address(const Recording *recording, const Event *event) {
    return recording->has_addresses && event->action != ACTION_OOM &&
           event->action != ACTION_SNAPSHOT;
}

/* The last moment before a time. The device must have times. */
Moment moment_before(const Recording *recording, int64_t time_us);
/* The stack of the call that freed it, or 0. */
StackId freeing_stack(const Recording *recording, const Request *request);

#endif
