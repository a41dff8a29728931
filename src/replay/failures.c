#include "replay/stages.h"

static Moment last_allocation(const Recording *recording) {
    Moment moment = recording->run.workload.end - 1;
    while (moment > START && recorded_event(recording, moment).action != ACTION_ALLOC) {
        moment--;
    }
    return moment;
}

/* Before PyTorch 2.12 an entry does not name its pool. A graph is captured on a side stream, so a
 * request that follows one of a private pool there is taken to be part of the same capture. */
static uint32_t route_of_failure(Replay *replay, Event event, Moment moment) {
    enum { MOST_EVENTS_BACK = 64 };
    const Recording *recording = replay->recording;
    uint32_t own = replay_route_of(replay, event.context);
    Route route = replay->workload->routes.items[own];
    if (route.stream == 0 || pool_is_private(route.pool) || !recording->snapshot->tells.allocator) {
        return own;
    }
    for (Moment before = moment - 1; before > START && moment - before <= MOST_EVENTS_BACK;
         before--) {
        Action action = recorded_event(recording, before).action;
        if (action == ACTION_SEGMENT_FREE || action == ACTION_SEGMENT_UNMAP) {
            break; /* a capture gives nothing back */
        }
        if (action == ACTION_ALLOC && recording->owners[before] != NO_INDEX) {
            uint32_t last = replay->workload->requests.items[recording->owners[before]].route;
            return replay->workload->routes.items[last].stream == route.stream ? last : own;
        }
    }
    return own;
}

void replay_failures(Replay *replay) {
    Moment last = last_allocation(replay->recording);
    bool went_on = replay->recording->snapshot->recorder.went_on;
    for (size_t i = 0; i < replay->other_events.count; i++) {
        Moment moment = replay->other_events.items[i];
        Event event = recorded_event(replay->recording, moment);
        if (event.action == ACTION_OOM) {
            FailedRequest failure = {event.size, moment, event.stack,
                                     route_of_failure(replay, event, moment),
                                     moment < last || went_on};
            VEC_PUSH(replay->arena, &replay->workload->failures, failure);
            VEC_PUSH(replay->arena, &replay->placement->ooms,
                     (Shortage){moment, event.size, event.device_free});
        }
    }
}
