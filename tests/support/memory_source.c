#include "support/memory_source.h"

#include <string.h>

typedef struct {
    Source source;
    Bytes rest;
    Arena *arena;
    LoadOptions options;
    Loaded loaded;
} MemorySource;

static size_t read_memory(Source *source, uint8_t *buffer, size_t size) {
    Bytes *rest = &((MemorySource *)source)->rest;
    size_t count = min_size(size, rest->size);
    if (count > 0) {
        memcpy(buffer, rest->bytes, count);
        *rest = (Bytes){(const uint8_t *)rest->bytes + count, rest->size - count};
    }
    return count;
}

static void load(void *context) {
    MemorySource *memory = context;
    memory->loaded = load_source(memory->arena, &memory->source, memory->options);
}

bool try_load(Arena *arena, Bytes input, LoadOptions options, Loaded *loaded, Error *error) {
    /* In the arena, since after a failure a read-ahead thread runs until that is freed. */
    MemorySource *memory = NEW(arena, MemorySource);
    *memory = (MemorySource){{read_memory}, input, arena, options};
    bool succeeded = attempt(load, memory, error);
    *loaded = memory->loaded;
    return succeeded;
}
