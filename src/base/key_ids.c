#include "base/key_ids.h"

#include "base/hash.h"
#include "base/numbers.h"

#include <string.h>

enum { FIRST_SLOT_COUNT = 64 };

static uint32_t *find_slot(const KeyIds *ids, uint64_t key) {
    size_t mask = ids->slot_count - 1;
    size_t at = hash_mix(hash_mix(0, key), 0) & mask;
    while (ids->slots[at] != 0 && ids->keys.items[ids->slots[at] - 1] != key) {
        at = (at + 1) & mask;
    }
    return &ids->slots[at];
}

static void grow_slots(KeyIds *ids) {
    size_t count = ids->slot_count ? ids->slot_count * 2 : FIRST_SLOT_COUNT;
    ids->slots = arena_resize(ids->arena, ids->slots, count, sizeof(uint32_t));
    ids->slot_count = count;
    memset(ids->slots, 0, count * sizeof(uint32_t));
    for (uint32_t id = 0; id < ids->keys.count; id++) {
        *find_slot(ids, ids->keys.items[id]) = id + 1;
    }
}

uint32_t key_id(KeyIds *ids, uint64_t key) {
    if (ids->keys.count * 3 >= ids->slot_count) {
        grow_slots(ids);
    }
    uint32_t *slot = find_slot(ids, key);
    if (*slot == 0) {
        VEC_PUSH(ids->arena, &ids->keys, key);
        *slot = (uint32_t)ids->keys.count;
    }
    return *slot - 1;
}

uint32_t key_lookup(const KeyIds *ids, uint64_t key) {
    return ids->slot_count > 0 ? *find_slot(ids, key) - 1 : NO_INDEX;
}

bool key_is_known(const KeyIds *ids, uint64_t key) {
    return key_lookup(ids, key) != NO_INDEX;
}

KeyedVec keys_in_order(Arena *arena, const KeyIds *ids) {
    KeyedVec sorted = {0};
    for (uint32_t id = 0; id < ids->keys.count; id++) {
        VEC_PUSH(arena, &sorted, (Keyed){ids->keys.items[id], id});
    }
    keyed_sort(arena, &sorted);
    return sorted;
}
