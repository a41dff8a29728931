/* What values refer to while a document is being read. It is the readers' own: nothing here is part
 * of a snapshot until the schema has placed it there. */
#ifndef SNAPVIZ_LOAD_SCHEMA_STORE_H
#define SNAPVIZ_LOAD_SCHEMA_STORE_H

#include "load/bytes/reader.h"
#include "load/schema/entries.h"
#include "model/snapshot.h"

typedef struct {
    Interner items;      /* equal containers, like each entry's pool id, are shared */
    VEC(uint8_t) depths; /* by id */
} Containers;

enum { CONTAINER_KINDS = VALUE_DICTS - VALUE_LIST + 1 };

typedef struct {
    Arena *arena;         /* lasts until the document has been read */
    Arena *lasting;       /* holds the strings; kept if a saved summary points to them */
    const Reader *reader; /* for the place in error messages */
    int64_t start;        /* of the document in the stream */

    Interner strings;
    Containers containers[CONTAINER_KINDS];
    Entries entries;

    int64_t spent;     /* see store_spend() */
    bool is_recording; /* beyond doubt, so that a failure from here on is damage */

    IndexVec ids;   /* scratch */
    ValueVec pairs; /* scratch */
    CharVec text;   /* scratch */
} Store;

/* What may outlast the store gets arenas of its own, below `result`. */
Store *store_new(Arena *arena, Arena *result, const Reader *reader);

Value store_string(Store *store, const void *bytes, size_t length);
/* These two choose the most compact kind of value. */
Value store_list(Store *store, Items items);
Value store_dict(Store *store, Items pairs);
Value store_plain_list(Store *store, Items items);
Value store_plain_dict(Store *store, Items pairs);
/* A VALUE_DICTS, from the ids of at least one VALUE_DICT. */
Value store_dicts(Store *store, const uint32_t *ids, size_t count);

/* A pickle can name one value many times. So whatever is done for each mention is counted here, and
 * fails once it is far beyond the size of the document. */
void store_spend(Store *store, size_t cost, const char *place);

static inline const Interner *store_table(const Store *store, ValueKind kind) {
    return &store->containers[kind - VALUE_LIST].items;
}

/* The items of a VALUE_LIST or VALUE_DICT; none for any other value. */
Items store_items(const Store *store, Value container);
/* The same for any dict. Pass each value through store_member(), since it may be a hole. */
Items store_pairs(const Store *store, Value dict);
Value store_member(const Store *store, Value dict, Value value);
/* VALUE_NONE when `dict` is no dict or lacks the key. */
Value store_lookup(const Store *store, Value dict, const char *key);
/* NULL when the value is no string. The text goes with the store, so a snapshot needs a copy. */
const char *store_text(const Store *store, Value value);
/* Any value as text: a string as it is, the rest as JSON, cut short if very long. The result is
 * valid until the store's scratch text is next used. */
const char *store_describe(Store *store, Value value);

/* Goes through a list of either kind, one item at a time. Any other value has no items. */
typedef struct {
    const Store *store;
    Value list;
    size_t next;
    Value rest; /* of a run */
} ListWalk;

static inline ListWalk list_walk(const Store *store, Value list) {
    return (ListWalk){store, list, 0, {0}};
}

bool list_next(ListWalk *walk, Value *item);
/* The same, but entries in a row come as one value. A walk uses one or the other. */
bool list_next_run(ListWalk *walk, Value *run);
/* VALUE_NONE if there is no item. */
Value list_first(const Store *store, Value list);

#endif
