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

uint32_t replay_add(Replay *replay, Request request, uint64_t address) {
    request.route = replay_route_of(replay, request.context);
    VEC_PUSH(replay->arena, &replay->workload->requests, request);
    VEC_PUSH(replay->arena, &replay->placement->blocks, (Placed){address, request.size});
    return (uint32_t)replay->workload->requests.count - 1;
}
