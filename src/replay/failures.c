#include "replay/stages.h"

static Moment last_allocation(const Recording *recording) {
    Moment moment = recording->run.workload.end - 1;
    while (moment > START && recorded_event(recording, moment).action != ACTION_ALLOC) {
        moment--;
    }
    return moment;
}

void replay_failures(Replay *replay) {
    Moment last = last_allocation(replay->recording);
    bool went_on = replay->recording->snapshot->recorder.went_on;
    for (size_t i = 0; i < replay->other_events.count; i++) {
        Moment moment = replay->other_events.items[i];
        Event event = recorded_event(replay->recording, moment);
        if (event.action == ACTION_OOM) {
            FailedRequest failure = {event.size, moment, event.stack,
                                     replay_route_of(replay, event.context),
                                     moment < last || went_on};
            VEC_PUSH(replay->arena, &replay->workload->failures, failure);
            VEC_PUSH(replay->arena, &replay->placement->ooms,
                     (Shortage){moment, event.size, event.device_free});
        }
    }
}
