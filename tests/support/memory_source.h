#ifndef SNAPVIZ_TESTS_MEMORY_SOURCE_H
#define SNAPVIZ_TESTS_MEMORY_SOURCE_H

#include "load/load.h"

typedef struct {
    const void *bytes;
    size_t size;
} Bytes;

/* Returns false and fills `error` if the bytes are refused. */
bool try_load(Arena *arena, Bytes input, LoadOptions options, Loaded *loaded, Error *error);

#endif
