#include "load/schema/traces.h"

Traces traces_new(Store *store) {
    const Entries *entries = &store->entries;
    return (Traces){store, id_map_new(store->arena, entries->addresses.keys.count),
                    id_map_new(store->arena, entries->kinds.count)};
}

static void fill_tables(Traces *traces, Arena *arena, Trace *trace, Value run, KindReader read_kind,
                        void *context) {
    const Entries *entries = &traces->store->entries;
    const StoredEvent *packed = entries->packed.items + run.bits;
    for (size_t i = 0; i < run.count; i++) {
        if (id_map_get(&traces->addresses, packed[i].address) == NO_INDEX) {
            id_map_set(&traces->addresses, packed[i].address, (uint32_t)trace->addresses.count);
            VEC_PUSH(arena, &trace->addresses, entries->addresses.keys.items[packed[i].address]);
        }
        if (id_map_get(&traces->kinds, packed[i].kind) == NO_INDEX) {
            id_map_set(&traces->kinds, packed[i].kind, (uint32_t)trace->kinds.count);
            Value entry = make_value(VALUE_ENTRIES, run.bits + (int64_t)i);
            VEC_PUSH(arena, &trace->kinds, read_kind(context, entry, trace->count + i));
        }
    }
    trace->count += run.count;
}

static void renumber(const Traces *traces, StoredEvent *events, size_t count) {
    for (size_t i = 0; i < count; i++) {
        events[i].address = id_map_get(&traces->addresses, events[i].address);
        events[i].kind = id_map_get(&traces->kinds, events[i].kind);
    }
}

static bool changes_ids(const IdMap *map) {
    for (size_t id = 0; id < map->known.count; id++) {
        if (map->known.items[id] != id) {
            return true;
        }
    }
    return false;
}

static IndexVec copy_of(Arena *arena, const IndexVec *ids) {
    IndexVec copy = {NEW_ARRAY(arena, uint32_t, ids->count), ids->count, ids->count};
    memcpy(copy.items, ids->items, ids->count * sizeof *ids->items);
    return copy;
}

static StoredEvent *claim(Traces *traces, Value run) {
    Store *store = traces->store;
    StoredEvent *events = store->entries.packed.items + run.bits;
    traces->unclaimed = (size_t)run.bits + run.count;
    /* The ids of a file's only trace usually need no change. */
    if (changes_ids(&traces->addresses) || changes_ids(&traces->kinds)) {
        Renumbering renumbering = {events, run.count,
                                   copy_of(store->arena, &traces->addresses.known),
                                   copy_of(store->arena, &traces->kinds.known)};
        VEC_PUSH(store->arena, &traces->renumberings, renumbering);
    }
    return events;
}

static StoredEvent *gather(const Traces *traces, Arena *arena, Items runs, size_t count) {
    StoredEvent *events = arena_resize(arena, NULL, count, sizeof *events);
    StoredEvent *next = events;
    for (size_t i = 0; i < runs.count; next += runs.items[i++].count) {
        memcpy(next, traces->store->entries.packed.items + runs.items[i].bits,
               runs.items[i].count * sizeof *events);
    }
    renumber(traces, events, count);
    return events;
}

Trace traces_add(Traces *traces, Arena *arena, Items runs, KindReader read_kind, void *context) {
    id_map_forget(&traces->addresses);
    id_map_forget(&traces->kinds);
    Trace trace = {0};
    for (size_t i = 0; i < runs.count; i++) {
        fill_tables(traces, arena, &trace, runs.items[i], read_kind, context);
    }
    bool is_unshared = runs.count == 1 && (size_t)runs.items[0].bits >= traces->unclaimed;
    trace.stored =
        is_unshared ? claim(traces, runs.items[0]) : gather(traces, arena, runs, trace.count);
    return trace;
}

static void restore(IdMap *map, const IndexVec *store_ids) {
    id_map_forget(map);
    for (uint32_t id = 0; id < store_ids->count; id++) {
        id_map_set(map, store_ids->items[id], id);
    }
}

void traces_finish(Traces *traces) {
    for (size_t i = 0; i < traces->renumberings.count; i++) {
        const Renumbering *renumbering = &traces->renumberings.items[i];
        restore(&traces->addresses, &renumbering->addresses);
        restore(&traces->kinds, &renumbering->kinds);
        renumber(traces, renumbering->events, renumbering->count);
    }
}
