/* Walks the outer containers of a JSON stream, so that only one small record at a time has to be
 * parsed (json_record.h). */
#ifndef SNAPVIZ_LOAD_JSON_JSON_SPLITTER_H
#define SNAPVIZ_LOAD_JSON_JSON_SPLITTER_H

#include "load/schema/byte_cache.h"
#include "load/schema/store.h"

struct cJSON;

typedef struct Json {
    Arena *arena;
    Reader *reader;
    Store *store;
    int depth;
    bool at_first_item;

    /* json_record.c */
    CharVec text;
    ValueVec held;
    struct cJSON *tree;

    /* json_value.c */
    ValueVec items;
    bool plain; /* no fast path */
    ByteCache stacks;
    ByteCache frames;
} Json;

_Noreturn void json_fail(const Json *json, const char *problem);

static inline bool is_json_space(uint8_t byte) {
    return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t';
}

/* Returns false at the end of the stream. */
bool json_skip_space(Reader *reader);
/* Skips white space and returns the next byte, without consuming it. */
uint8_t json_peek(Json *json);
void json_expect(Json *json, char wanted);
/* Consumes '[' or '{'. */
void json_enter(Json *json, char opener);
/* Steps to the next item of the array or object, or consumes `closer` and returns false. */
bool json_next(Json *json, char closer);
/* Counts one more level of nesting against the limit. */
void json_deepen(Json *json);
/* Passes over one value, of any size, without parsing it. */
void json_skip(Json *json);

#endif
