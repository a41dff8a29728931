/* Gives each distinct 64-bit key a small id, counted from 0 in order of first sight. It is the
 * interner's faster sibling, for addresses and for pairs of indexes. */
#ifndef SNAPVIZ_BASE_KEY_IDS_H
#define SNAPVIZ_BASE_KEY_IDS_H

#include "base/hash.h"
#include "base/numbers.h"
#include "base/ranking.h"

#include <stdbool.h>

/* Start one as {.arena = arena}. */
typedef struct {
    Arena *arena;
    VEC(uint64_t) keys; /* by id */
    uint32_t *slots;    /* id + 1, or 0 when empty */
    size_t slot_count;
} KeyIds;

/* The slot that has the key, or else the empty one where it belongs. There must be slots. */
static inline uint32_t *key_slot(const KeyIds *ids, uint64_t key) {
    size_t mask = ids->slot_count - 1;
    size_t at = hash_mix(hash_mix(0, key), 0) & mask;
    while (ids->slots[at] != 0 && ids->keys.items[ids->slots[at] - 1] != key) {
        at = (at + 1) & mask;
    }
    return &ids->slots[at];
}

/* NO_INDEX for a key that has no id. */
static inline uint32_t key_lookup(const KeyIds *ids, uint64_t key) {
    return ids->slot_count > 0 ? *key_slot(ids, key) - 1 : NO_INDEX;
}

static inline bool key_is_known(const KeyIds *ids, uint64_t key) {
    return key_lookup(ids, key) != NO_INDEX;
}

/* The key must be new. */
uint32_t key_add(KeyIds *ids, uint64_t key);

static inline uint32_t key_id(KeyIds *ids, uint64_t key) {
    uint32_t id = key_lookup(ids, key);
    return id != NO_INDEX ? id : key_add(ids, key);
}

/* Each key with its id, in order of key. */
KeyedVec keys_in_order(Arena *arena, const KeyIds *ids);

static inline uint64_t pair_key(uint32_t high, uint32_t low) {
    return (uint64_t)high << 32 | low;
}

#endif
