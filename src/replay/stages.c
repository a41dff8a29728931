#include "replay/stages.h"

Replay replay_begin(Arena *arena, Recording *recording) {
    Arena *scratch = arena_new(arena);
    return (Replay){arena,
                    scratch,
                    recording,
                    &recording->run.workload,
                    &recording->run.placement,
                    .routes = {.arena = scratch}};
}

uint32_t replay_route(Replay *replay, Route route) {
    uint32_t id = intern(&replay->routes, &route, sizeof route);
    if (id == replay->workload->routes.count) {
        VEC_PUSH(replay->arena, &replay->workload->routes, route);
    }
    return id;
}

uint32_t replay_route_of(Replay *replay, ContextId id) {
    IndexVec *known = &replay->route_of_context;
    while (id >= known->count) {
        VEC_PUSH(replay->scratch, known, 0);
    }
    if (known->items[id] == 0) {
        const Context *context = context_of(&replay->recording->snapshot->symbols, id);
        known->items[id] = replay_route(replay, (Route){context->stream, context->pool}) + 1;
    }
    return known->items[id] - 1;
}

Request *replay_add(Replay *replay, int64_t size, ContextId context, Moment born,
                    uint64_t address) {
    uint32_t route = replay_route_of(replay, context);
    VEC_PUSH(replay->arena, &replay->placement->blocks, (Placed){address, size});
    VEC_PUSH(replay->arena, &replay->workload->requests,
             (Request){size, born, NEVER, NEVER, .context = context, .route = route,
                       .older = born == START});
    return &VEC_LAST(&replay->workload->requests);
}
