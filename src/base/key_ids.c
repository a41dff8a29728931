#include "base/key_ids.h"

#include <string.h>

enum { FIRST_SLOT_COUNT = 64 };

static void grow_slots(KeyIds *ids) {
    size_t count = ids->slot_count ? ids->slot_count * 2 : FIRST_SLOT_COUNT;
    ids->slots = arena_resize(ids->arena, ids->slots, count, sizeof(uint32_t));
    ids->slot_count = count;
    memset(ids->slots, 0, count * sizeof(uint32_t));
    for (uint32_t id = 0; id < ids->keys.count; id++) {
        *key_slot(ids, ids->keys.items[id]) = id + 1;
    }
}

uint32_t key_add(KeyIds *ids, uint64_t key) {
    if (ids->keys.count * 3 >= ids->slot_count) {
        grow_slots(ids);
    }
    uint32_t id = (uint32_t)ids->keys.count;
    VEC_PUSH(ids->arena, &ids->keys, key);
    *key_slot(ids, key) = id + 1;
    return id;
}

KeyedVec keys_in_order(Arena *arena, const KeyIds *ids) {
    KeyedVec sorted = {0};
    for (uint32_t id = 0; id < ids->keys.count; id++) {
        VEC_PUSH(arena, &sorted, (Keyed){ids->keys.items[id], id});
    }
    keyed_sort(arena, &sorted);
    return sorted;
}
