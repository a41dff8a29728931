#include "load/schema/bundle.h"

#include "base/text.h"
#include "load/limits.h"
#include "load/schema/fields.h"

/* An object adds up to three levels for one of the file's. */
enum { DEEPEST_SEARCH = 3 * MAX_NESTING, LONGEST_KEY = 80 };

typedef enum { NOT_SEARCHED, HOLDS_NONE, HOLDS_SOME } Holding;

typedef struct {
    Store *store;
    uint8_t *holdings[CONTAINER_KINDS]; /* by container; shared ones are searched once */
    BundleMemberVec members;
} Search;

/* Goes through the values of a list or dict that may hold snapshots. */
typedef struct {
    ListWalk walk;
    Items pairs;
    bool is_snapshot;
    size_t count;
    Value key;
    Value value;
} Children;

static bool starts_with_segment(const Store *store, Value list) {
    Fields first;
    fields_of(&first, store, list_first(store, list));
    int key_count = has_field(&first, KEY_TOTAL_SIZE) + has_field(&first, KEY_ADDRESS) +
                    has_field(&first, KEY_BLOCKS);
    return key_count >= 2;
}

/* "segments" alone is too common a word: a speech transcript has them too, and a saved
 * comparison even has them beside the settings. */
static bool is_snapshot_dict(const Store *store, Value value) {
    Fields fields;
    fields_gather(&fields, store_pairs(store, value));
    if (is_list(field_value(&fields, KEY_DEVICE_TRACES))) {
        return true;
    }
    bool has_other_root_keys = false;
    for (Word key = KEY_SEGMENTS + 1; key <= KEY_LAST_OF_ROOT; key++) {
        has_other_root_keys |= has_field(&fields, key) && key != KEY_ALLOCATOR_SETTINGS;
    }
    return has_field(&fields, KEY_SEGMENTS) &&
           (has_other_root_keys || starts_with_segment(store, fields.values[KEY_SEGMENTS]));
}

bool may_be_empty_snapshot(const Store *store, Value value) {
    return is_empty_list(value) || is_empty_list(store_lookup(store, value, "segments"));
}

/* The container to search in place of a value. It is no container if there is none. */
static Value container_of(const Store *store, Value value) {
    if (value.kind == VALUE_OPAQUE && value.bits != 0) {
        return make_value(VALUE_LIST, value.bits - 1);
    }
    if (value.kind == VALUE_ENTRIES) {
        return make_value(VALUE_DICT, entry_kind(&store->entries, (size_t)value.bits)->form);
    }
    return value;
}

static Children children_of(const Store *store, Value container) {
    return (Children){list_walk(store, container), store_pairs(store, container),
                      .is_snapshot = is_snapshot_dict(store, container)};
}

/* A bare list of segments inside a snapshot is a part of it, under whatever key. */
static bool is_part_of_snapshot(const Children *children) {
    bool is_own_key = children->key.kind == VALUE_STRING && is_root_key(children->key.bits);
    return children->is_snapshot &&
           (is_own_key || starts_with_segment(children->walk.store, children->value));
}

static bool next_child(Children *children) {
    if (list_next(&children->walk, &children->value)) {
        children->key = make_value(VALUE_INT, (int64_t)children->count++);
        return true;
    }
    while (2 * children->count + 1 < children->pairs.count) {
        children->key = children->pairs.items[2 * children->count];
        children->value = children->pairs.items[2 * children->count++ + 1];
        if (!is_part_of_snapshot(children)) {
            return true;
        }
    }
    return false;
}

static bool holds_snapshot(Search *search, Value value, int depth) {
    const Store *store = search->store;
    Value container = container_of(store, value);
    if (!is_list(container) && !is_dict(container)) {
        return false;
    }
    uint8_t *holding = &search->holdings[container.kind - VALUE_LIST][container.bits];
    if (*holding == NOT_SEARCHED) {
        if (depth > DEEPEST_SEARCH) {
            fail_too_deep(reader_offset(store->reader));
        }
        Children children = children_of(store, container);
        bool found = children.is_snapshot || starts_with_segment(store, container);
        while (!found && next_child(&children)) {
            found = holds_snapshot(search, children.value, depth + 1);
        }
        *holding = found ? HOLDS_SOME : HOLDS_NONE;
    }
    return *holding == HOLDS_SOME;
}

/* A slash would read as a folder. */
static const char *child_place(Store *store, const char *place, Value key) {
    const char *name = shorten(store->arena, store_describe(store, key), LONGEST_KEY);
    char *result = arena_printf(store->arena, "%s[%s]", place, name);
    for (char *at = result; (at = strpbrk(at, "/\\")) != NULL;) {
        *at = '_';
    }
    return result;
}

static void collect(Search *search, Value value, const char *place, int depth) {
    Store *store = search->store;
    Value container = container_of(store, value);
    Children children = children_of(store, container);
    if (depth > DEEPEST_SEARCH) {
        fail_too_deep(reader_offset(store->reader));
    }
    if (children.is_snapshot || starts_with_segment(store, container)) {
        store->is_recording = true;
        VEC_PUSH(store->arena, &search->members, (BundleMember){container, place});
        if (!children.is_snapshot) {
            return;
        }
    }
    size_t branches = children.is_snapshot;
    for (Children counted = children; next_child(&counted);) {
        store_spend(store, 1, "a container of snapshots");
        branches += holds_snapshot(search, counted.value, depth + 1);
    }
    while (next_child(&children)) {
        if (holds_snapshot(search, children.value, depth + 1)) {
            collect(search, children.value,
                    branches > 1 ? child_place(store, place, children.key) : place, depth + 1);
        }
    }
}

BundleMemberVec bundle_members(Store *store, Value value) {
    Search search = {.store = store};
    Arena *scratch = arena_new(store->arena);
    for (size_t kind = 0; kind < CONTAINER_KINDS; kind++) {
        search.holdings[kind] =
            NEW_ARRAY(scratch, uint8_t, interner_count(&store->containers[kind].items));
    }
    if (holds_snapshot(&search, value, 0)) {
        collect(&search, value, "", 0);
    }
    arena_free(scratch);
    return search.members;
}
