#include "load/schema/store.h"

#include "base/text.h"
#include "load/limits.h"
#include "load/schema/vocabulary.h"

Store *store_new(Arena *arena, Snapshot *snapshot, const Reader *reader) {
    Store *store = NEW(arena, Store);
    store->arena = arena;
    store->snapshot = snapshot;
    store->reader = reader;
    store->containers.arena = arena;
    vocabulary_intern(&snapshot->symbols);
    return store;
}

Value store_string(Store *store, const void *bytes, size_t length) {
    return make_value(VALUE_STRING, symbols_add_string(&store->snapshot->symbols, bytes, length));
}

static bool is_container(Value value) {
    return value.kind == VALUE_LIST || value.kind == VALUE_DICT;
}

static int nesting_depth(const Store *store, Items items) {
    int deepest = 0;
    for (size_t i = 0; i < items.count; i++) {
        if (is_container(items.items[i]) && store->depths.items[items.items[i].bits] > deepest) {
            deepest = store->depths.items[items.items[i].bits];
        }
    }
    return deepest + 1;
}

static Value store_container(Store *store, ValueKind kind, Items items) {
    uint32_t id = intern(&store->containers, items.items, items.count * sizeof(Value));
    if (id == store->depths.count) {
        int depth = nesting_depth(store, items);
        if (depth > MAX_NESTING) {
            fail_too_deep(reader_offset(store->reader));
        }
        VEC_PUSH(store->arena, &store->depths, (uint8_t)depth);
    }
    return make_value(kind, id);
}

Value store_list(Store *store, Items items) {
    IndexVec *frames = &store->frames;
    frames->count = 0;
    for (size_t i = 0; i < items.count && items.items[i].kind == VALUE_FRAME; i++) {
        VEC_PUSH(store->arena, frames, (FrameId)items.items[i].bits);
    }
    if (items.count == 0 || frames->count < items.count) {
        return store_container(store, VALUE_LIST, items);
    }
    Symbols *symbols = &store->snapshot->symbols;
    return make_value(VALUE_STACK, symbols_add_stack(symbols, frames->items, frames->count));
}

Value store_plain_dict(Store *store, Items pairs) {
    return store_container(store, VALUE_DICT, pairs);
}

ContextId store_context(Store *store, const Context *context) {
    Symbols *symbols = &store->snapshot->symbols;
    if (memcmp(context, context_of(symbols, store->last_context), sizeof *context) != 0) {
        store->last_context = symbols_add_context(symbols, context);
        if (store->last_context >> CONTEXT_BITS != 0) {
            fail_out_of_memory();
        }
    }
    return store->last_context;
}

Items store_items(const Store *store, Value container) {
    if (!is_container(container)) {
        return (Items){0};
    }
    uint32_t id = (uint32_t)container.bits;
    return (Items){interned_bytes(&store->containers, id),
                   interned_length(&store->containers, id) / sizeof(Value)};
}

Value store_lookup(const Store *store, Value dict, const char *key) {
    Items pairs = dict.kind == VALUE_DICT ? store_items(store, dict) : (Items){0};
    for (size_t i = 0; i + 1 < pairs.count; i += 2) {
        const char *name = store_text(store, pairs.items[i]);
        if (name && text_equal(name, key)) {
            return pairs.items[i + 1];
        }
    }
    return make_value(VALUE_NONE, 0);
}

const char *store_text(const Store *store, Value value) {
    if (value.kind != VALUE_STRING) {
        return NULL;
    }
    return string_of(&store->snapshot->symbols, (StringId)value.bits);
}
