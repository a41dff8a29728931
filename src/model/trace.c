#include "model/trace.h"

#include "base/key_ids.h"

_Static_assert(sizeof(StoredEvent) == 16, "the memory budget counts on compact events");

Trace trace_new(Arena *arena, const EventVec *events) {
    Trace trace = {NEW_ARRAY(arena, StoredEvent, events->count), events->count};
    Arena *scratch = arena_new(arena);
    KeyIds addresses = {.arena = scratch};
    Interner kinds = {.arena = scratch};
    for (size_t i = 0; i < events->count; i++) {
        const Event *event = &events->items[i];
        EventKind kind = {event->size, event->stack, event->context, event->action};
        StoredEvent stored = {event->time_us, key_id(&addresses, event->address),
                              intern(&kinds, &kind, sizeof kind)};
        if (stored.address == trace.addresses.count) {
            VEC_PUSH(arena, &trace.addresses, event->address);
        }
        if (stored.kind == trace.kinds.count) {
            VEC_PUSH(arena, &trace.kinds, kind);
        }
        trace.stored[i] = stored;
    }
    arena_free(scratch);
    return trace;
}

const char *action_name(Action action) {
    static const char *const names[ACTION_COUNT] = {
        "alloc",        "free_requested", "free_completed", "segment_alloc",
        "segment_free", "segment_map",    "segment_unmap",  "oom",
        "snapshot",     "annotate",       "free",           "unknown",
    };
    return names[action];
}
