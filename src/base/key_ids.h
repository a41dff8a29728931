/* Gives each distinct 64-bit key a small id, counted from 0 in order of first sight. It is the
 * interner's faster sibling, for addresses and for pairs of indexes. */
#ifndef SNAPVIZ_BASE_KEY_IDS_H
#define SNAPVIZ_BASE_KEY_IDS_H

#include "base/ranking.h"

#include <stdbool.h>

/* Start one as {.arena = arena}. */
typedef struct {
    Arena *arena;
    VEC(uint64_t) keys; /* by id */
    uint32_t *slots;    /* id + 1, or 0 when empty */
    size_t slot_count;
} KeyIds;

uint32_t key_id(KeyIds *ids, uint64_t key);
/* NO_INDEX for a key that has no id. */
uint32_t key_lookup(const KeyIds *ids, uint64_t key);
bool key_is_known(const KeyIds *ids, uint64_t key);
/* Each key with its id, in order of key. */
KeyedVec keys_in_order(Arena *arena, const KeyIds *ids);

static inline uint64_t pair_key(uint32_t high, uint32_t low) {
    return (uint64_t)high << 32 | low;
}

#endif
