/* Gives each distinct byte string a small id, counted from 0 in order of first sight.
 *
 * Stored bytes never move, are aligned for any integer, and are followed by a NUL. Structs used as
 * keys must have no padding. */
#ifndef SNAPVIZ_BASE_INTERNER_H
#define SNAPVIZ_BASE_INTERNER_H

#include "base/vec.h"

typedef struct {
    const void *bytes;
    uint32_t length;
    uint32_t hash;
} Interned;

/* Start one as {.arena = arena}. */
typedef struct {
    Arena *arena;
    VEC(Interned) entries;
    uint32_t *slots; /* id + 1, or 0 when empty */
    size_t slot_count;
    char *spare; /* the unused end of the newest storage chunk */
    size_t spare_size;
    size_t stored_size;
} Interner;

uint32_t intern(Interner *interner, const void *bytes, size_t length);
uint32_t intern_text(Interner *interner, const char *text);
/* The id of bytes that have been interned, or else NO_INDEX. */
uint32_t interner_lookup(const Interner *interner, const void *bytes, size_t length);

static inline size_t interner_count(const Interner *interner) {
    return interner->entries.count;
}

static inline const void *interned_bytes(const Interner *interner, uint32_t id) {
    return interner->entries.items[id].bytes;
}

static inline size_t interned_length(const Interner *interner, uint32_t id) {
    return interner->entries.items[id].length;
}

#endif
