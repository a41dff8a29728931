/* What values refer to while a file is being read: plain containers, and records that have not yet
 * been given their place in the snapshot. */
#ifndef SNAPVIZ_LOAD_SCHEMA_STORE_H
#define SNAPVIZ_LOAD_SCHEMA_STORE_H

#include "load/bytes/reader.h"
#include "load/schema/value.h"
#include "model/snapshot.h"

typedef struct {
    Block block;
    bool has_address;
    bool inactive;
} BlockRecord;

typedef struct {
    Segment segment;
    int64_t device;
    Value blocks;
    bool has_type;
} SegmentRecord;

typedef struct {
    Arena *arena;         /* lasts until the load ends */
    Snapshot *snapshot;   /* receives symbols and events as they are read */
    const Reader *reader; /* for the place in error messages */

    Interner containers; /* arrays of values; equal ones, like each entry's pool id, are shared */
    VEC(uint8_t) depths; /* by container */

    EventVec events; /* in the snapshot's arena, so that a trace can stay where it is */
    VEC(BlockRecord) blocks;
    VEC(SegmentRecord) segments;
    VEC(Annotation) annotations;
    bool has_categories;

    ContextId last_context;
    IndexVec frames; /* scratch */
    CharVec text;    /* scratch */
} Store;

Store *store_new(Arena *arena, Snapshot *snapshot, const Reader *reader);

Value store_string(Store *store, const void *bytes, size_t length);
/* A list of nothing but frames becomes a stack. */
Value store_list(Store *store, Items items);
Value store_plain_dict(Store *store, Items pairs);
ContextId store_context(Store *store, const Context *context);

/* The items of a list or dict; none for any other value. */
Items store_items(const Store *store, Value container);
/* VALUE_NONE when `dict` is no dict or lacks the key. */
Value store_lookup(const Store *store, Value dict, const char *key);
/* NULL when the value is no string. */
const char *store_text(const Store *store, Value value);
/* Any value as text: a string as it is, the rest as JSON, cut short if very long. */
StringId store_describe(Store *store, Value value);

#endif
