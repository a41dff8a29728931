#include "base/interner.h"

#include "base/hash.h"
#include "base/numbers.h"

#include <string.h>

enum { ALIGNMENT = 8, FIRST_SLOT_COUNT = 64, SMALLEST_CHUNK = 1 << 10, LARGEST_CHUNK = 1 << 20 };

/* The slot that holds these bytes, or the empty one where they belong. */
static uint32_t *find_slot(const Interner *interner, const void *bytes, size_t length,
                           uint32_t hash) {
    size_t mask = interner->slot_count - 1;
    for (size_t at = hash & mask;; at = (at + 1) & mask) {
        uint32_t *slot = &interner->slots[at];
        if (*slot == 0) {
            return slot;
        }
        const Interned *entry = &interner->entries.items[*slot - 1];
        if (entry->hash == hash && entry->length == length &&
            (length == 0 || memcmp(entry->bytes, bytes, length) == 0)) {
            return slot;
        }
    }
}

static void grow_slots(Interner *interner) {
    size_t count = interner->slot_count ? interner->slot_count * 2 : FIRST_SLOT_COUNT;
    interner->slots = arena_resize(interner->arena, interner->slots, count, sizeof(uint32_t));
    interner->slot_count = count;
    memset(interner->slots, 0, count * sizeof(uint32_t));
    for (uint32_t id = 0; id < interner->entries.count; id++) {
        size_t at = interner->entries.items[id].hash & (count - 1);
        while (interner->slots[at] != 0) {
            at = (at + 1) & (count - 1);
        }
        interner->slots[at] = id + 1;
    }
}

static const void *store(Interner *interner, const void *bytes, size_t length) {
    size_t size = (length / ALIGNMENT + 1) * ALIGNMENT;
    if (size > interner->spare_size) {
        interner->spare_size =
            size + min_size(interner->stored_size + SMALLEST_CHUNK, LARGEST_CHUNK);
        interner->spare = arena_alloc(interner->arena, interner->spare_size, 1);
    }
    char *copy = interner->spare;
    interner->spare += size;
    interner->spare_size -= size;
    interner->stored_size += size;
    return length > 0 ? memcpy(copy, bytes, length) : copy;
}

uint32_t intern(Interner *interner, const void *bytes, size_t length) {
    if (length >= UINT32_MAX || interner->entries.count >= INT32_MAX) {
        fail_out_of_memory();
    }
    if (interner->entries.count * 2 >= interner->slot_count) {
        grow_slots(interner);
    }
    uint32_t hash = (uint32_t)hash_bytes(bytes, length);
    uint32_t *slot = find_slot(interner, bytes, length, hash);
    if (*slot == 0) {
        Interned entry = {store(interner, bytes, length), (uint32_t)length, hash};
        VEC_PUSH(interner->arena, &interner->entries, entry);
        *slot = (uint32_t)interner->entries.count;
    }
    return *slot - 1;
}

uint32_t intern_text(Interner *interner, const char *text) {
    return intern(interner, text, strlen(text));
}

uint32_t interner_lookup(const Interner *interner, const void *bytes, size_t length) {
    if (interner->slot_count == 0) {
        return NO_INDEX;
    }
    return *find_slot(interner, bytes, length, (uint32_t)hash_bytes(bytes, length)) - 1;
}
