#include "load/schema/store.h"

#include "base/text.h"
#include "load/limits.h"
#include "load/schema/vocabulary.h"

/* So that a small file may name a small snapshot once for each of many ranks. */
enum { FREE_REPEATS = 1 << 16 };

Store *store_new(Arena *arena, Arena *result, const Reader *reader) {
    Store *store = NEW(arena, Store);
    store->arena = arena;
    store->lasting = arena_new(result);
    store->reader = reader;
    store->start = reader_offset(reader);
    store->strings.arena = store->lasting;
    for (size_t kind = 0; kind < CONTAINER_KINDS; kind++) {
        store->containers[kind].items.arena = arena;
    }
    store->entries = (Entries){arena, arena_new(result), .addresses = {.arena = arena}};
    vocabulary_intern(&store->strings);
    store_plain_list(store, (Items){0}); /* EMPTY_LIST */
    return store;
}

Value store_string(Store *store, const void *bytes, size_t length) {
    return make_value(VALUE_STRING, intern_repaired(&store->strings, bytes, length));
}

static int depth_of(const Store *store, Value value) {
    bool is_container = value.kind >= VALUE_LIST && value.kind <= VALUE_DICTS;
    return is_container ? store->containers[value.kind - VALUE_LIST].depths.items[value.bits] : 0;
}

static int deepest_item(const Store *store, Value container) {
    int64_t deepest = 0;
    Items items = store_items(store, container);
    for (size_t i = 0; i < items.count; i++) {
        deepest = max_i64(deepest, depth_of(store, items.items[i]));
    }
    Value item;
    for (ListWalk walk = list_walk(store, container);
         container.kind == VALUE_DICTS && list_next(&walk, &item);) {
        deepest = max_i64(deepest, depth_of(store, item));
    }
    return (int)deepest;
}

static Value store_container(Store *store, ValueKind kind, const void *items, size_t size) {
    Containers *containers = &store->containers[kind - VALUE_LIST];
    Value container = make_value(kind, intern(&containers->items, items, size));
    if ((size_t)container.bits == containers->depths.count) {
        int depth = deepest_item(store, container) + 1;
        if (depth > MAX_NESTING) {
            fail_too_deep(reader_offset(store->reader));
        }
        VEC_PUSH(store->arena, &containers->depths, (uint8_t)depth);
    }
    return container;
}

Value store_plain_list(Store *store, Items items) {
    return store_container(store, VALUE_LIST, items.items, items.count * sizeof(Value));
}

Value store_plain_dict(Store *store, Items pairs) {
    return store_container(store, VALUE_DICT, pairs.items, pairs.count * sizeof(Value));
}

Value store_dicts(Store *store, const uint32_t *ids, size_t count) {
    return store_container(store, VALUE_DICTS, ids, count * sizeof *ids);
}

Value store_list(Store *store, Items items) {
    IndexVec *ids = &store->ids;
    ids->count = 0;
    for (size_t i = 0; i < items.count && items.items[i].kind == VALUE_DICT; i++) {
        VEC_PUSH(store->arena, ids, (uint32_t)items.items[i].bits);
    }
    if (items.count == 0 || ids->count < items.count) {
        return store_plain_list(store, items);
    }
    return store_dicts(store, ids->items, ids->count);
}

Value store_dict(Store *store, Items pairs) {
    if (!has_action(pairs)) {
        return store_plain_dict(store, pairs);
    }
    ValueVec *form = &store->pairs;
    VEC_RESERVE(store->arena, form, pairs.count);
    memcpy(form->items, pairs.items, pairs.count * sizeof(Value));
    EntryParts parts = entry_take_apart(form->items, pairs.count);
    parts.kind.form = (uint32_t)store_plain_dict(store, (Items){form->items, pairs.count}).bits;
    entries_add(&store->entries, &parts, 1);
    return make_value(VALUE_ENTRIES, (int64_t)store->entries.packed.count - 1);
}

void store_spend(Store *store, size_t cost, const char *place) {
    store->spent += (int64_t)cost;
    if (store->spent > reader_offset(store->reader) - store->start + FREE_REPEATS) {
        fail(STATUS_BAD_INPUT,
             "%s passes the limit on repeats: the pickle's memo multiplies its records far "
             "beyond the size of the file",
             place);
    }
}

Items store_items(const Store *store, Value container) {
    if (container.kind != VALUE_LIST && container.kind != VALUE_DICT) {
        return (Items){0};
    }
    const Interner *table = store_table(store, container.kind);
    uint32_t id = (uint32_t)container.bits;
    return (Items){interned_bytes(table, id), interned_length(table, id) / sizeof(Value)};
}

Items store_pairs(const Store *store, Value dict) {
    if (dict.kind == VALUE_ENTRIES) {
        dict = make_value(VALUE_DICT, entry_kind(&store->entries, (size_t)dict.bits)->form);
    }
    return dict.kind == VALUE_DICT ? store_items(store, dict) : (Items){0};
}

Value store_member(const Store *store, Value dict, Value value) {
    if (value.kind != VALUE_HOLE) {
        return value;
    }
    return entry_part(&store->entries, (size_t)dict.bits, (Hole)value.bits);
}

Value store_lookup(const Store *store, Value dict, const char *key) {
    Items pairs = store_pairs(store, dict);
    for (size_t i = 0; i + 1 < pairs.count; i += 2) {
        const char *name = store_text(store, pairs.items[i]);
        if (name && text_equal(name, key)) {
            return store_member(store, dict, pairs.items[i + 1]);
        }
    }
    return make_value(VALUE_NONE, 0);
}

const char *store_text(const Store *store, Value value) {
    if (value.kind != VALUE_STRING) {
        return NULL;
    }
    return interned_bytes(&store->strings, (uint32_t)value.bits);
}

static bool next_dict(ListWalk *walk, Value *item) {
    const Interner *table = store_table(walk->store, VALUE_DICTS);
    const uint32_t *ids = interned_bytes(table, (uint32_t)walk->list.bits);
    if (walk->next == interned_length(table, (uint32_t)walk->list.bits) / sizeof *ids) {
        return false;
    }
    *item = make_value(VALUE_DICT, ids[walk->next++]);
    return true;
}

bool list_next_run(ListWalk *walk, Value *run) {
    if (walk->list.kind == VALUE_DICTS) {
        return next_dict(walk, run);
    }
    Items items = store_items(walk->store, walk->list);
    if (walk->list.kind != VALUE_LIST || walk->next == items.count) {
        return false;
    }
    *run = items.items[walk->next++];
    return true;
}

bool list_next(ListWalk *walk, Value *item) {
    Value *rest = &walk->rest;
    if (rest->count == 0 && !list_next_run(walk, rest)) {
        return false;
    }
    *item = make_value(rest->kind, rest->bits);
    if (--rest->count > 0) {
        rest->bits++;
    }
    return true;
}

Value list_first(const Store *store, Value list) {
    ListWalk walk = list_walk(store, list);
    Value first = make_value(VALUE_NONE, 0);
    list_next(&walk, &first);
    return first;
}
