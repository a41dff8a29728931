/* Remembers what a stretch of input bytes was parsed into, so that the next copy need not be. */
#ifndef SNAPVIZ_LOAD_SCHEMA_BYTE_CACHE_H
#define SNAPVIZ_LOAD_SCHEMA_BYTE_CACHE_H

#include "base/interner.h"
#include "load/schema/value.h"

/* Start one as {.parent = arena}. */
typedef struct {
    Arena *parent;
    Interner keys;
    ValueVec values; /* by key id; VALUE_NONE until the caller stores the result */
} ByteCache;

/* The id of these bytes. To bound its memory the cache may first forget all earlier ids. */
uint32_t byte_cache_id(ByteCache *cache, const uint8_t *bytes, size_t length);
void byte_cache_clear(ByteCache *cache);

#endif
