#include "replay/stages.h"

/* The route of the latest request of each kind, plus one. */
typedef struct {
    uint32_t *by_stack;
    uint32_t *by_named_route; /* the one that its entry gave */
} LatestRoutes;

/* A graph is captured on a stream other than the default one, and takes all that stream's requests.
 * A MemPool takes those of certain lines. */
static uint32_t route_of_failure(const Replay *replay, const FailedRequest *failure,
                                 LatestRoutes latest) {
    const Route *routes = replay->workload->routes.items;
    int64_t stream = routes[failure->route].stream;
    uint32_t known = stream != 0           ? latest.by_named_route[failure->route]
                     : failure->stack != 0 ? latest.by_stack[failure->stack]
                                           : 0;
    /* Nothing is released while either is in force. */
    bool was_retried = failure->moment > 0 &&
                       is_release(recorded_event(replay->recording, failure->moment - 1).action);
    return known != 0 && routes[known - 1].stream == stream && !was_retried ? known - 1
                                                                            : failure->route;
}

/* Before PyTorch 2.12 an entry does not name its pool, and a failed request has no address to find
 * it by. It goes by the requests before it. */
static void find_private_failures(Replay *replay) {
    Workload *workload = replay->workload;
    const Symbols *symbols = &replay->recording->snapshot->symbols;
    LatestRoutes latest = {NEW_ARRAY(replay->scratch, uint32_t, interner_count(&symbols->stacks)),
                           NEW_ARRAY(replay->scratch, uint32_t, workload->routes.count)};
    size_t next = 0;
    for (size_t i = 0; i < workload->failures.count; i++) {
        FailedRequest *failure = &workload->failures.items[i];
        for (; next < workload->requests.count; next++) {
            const Request *request = &workload->requests.items[next];
            if (!request->older && request->born > failure->moment) {
                break;
            }
            if (!request->older && !pool_is_private(context_of(symbols, request->context)->pool)) {
                latest.by_stack[request->stack] = request->route + 1;
                latest.by_named_route[replay_route_of(replay, request->context)] =
                    request->route + 1;
            }
        }
        if (!pool_is_private(workload->routes.items[failure->route].pool)) {
            failure->route = route_of_failure(replay, failure, latest);
        }
    }
}

void replay_failures(Replay *replay) {
    for (size_t i = 0; i < replay->other_events.count; i++) {
        Moment moment = replay->other_events.items[i];
        Event event = recorded_event(replay->recording, moment);
        if (event.action == ACTION_OOM) {
            FailedRequest failure = {event.size, moment, event.stack,
                                     replay_route_of(replay, event.context)};
            VEC_PUSH(replay->arena, &replay->workload->failures, failure);
            VEC_PUSH(replay->arena, &replay->placement->ooms,
                     (Shortage){moment, event.size, event.device_free});
        }
    }
    if (has_private_pool(replay->workload)) {
        find_private_failures(replay);
    }
}
