#include "base/ordered_set.h"

#include <stdbool.h>
#include <string.h>

enum { CHUNK_CAPACITY = 64, STRIDE = 8 };

/* None in a set is empty. */
struct OrderedChunk {
    size_t count;
    OrderedChunk *next_spare;
    Ordered entries[CHUNK_CAPACITY];
};

typedef struct {
    size_t chunk;
    size_t index; /* may be the chunk's count only in the last chunk */
} Position;

static inline bool is_before(const Ordered *entry, Ordered other) {
    if (entry->key != other.key) {
        return entry->key < other.key;
    }
    return entry->tie != other.tie ? entry->tie < other.tie : entry->value < other.value;
}

/* A scan beats halving here: a training loop repeats its searches, so the branches are foreseen. */
static inline size_t count_before(const OrderedChunk *chunk, Ordered other) {
    size_t count = 0;
    while (count + STRIDE <= chunk->count &&
           is_before(&chunk->entries[count + STRIDE - 1], other)) {
        count += STRIDE;
    }
    while (count < chunk->count && is_before(&chunk->entries[count], other)) {
        count++;
    }
    return count;
}

/* Where the first entry from `other` on is. The set must not be empty. */
static inline Position find(const OrderedSet *set, Ordered other) {
    size_t low = 0;
    for (size_t high = set->chunks.count - 1; low < high;) {
        size_t middle = (low + high) / 2;
        const OrderedChunk *chunk = set->chunks.items[middle];
        if (is_before(&chunk->entries[chunk->count - 1], other)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return (Position){low, count_before(set->chunks.items[low], other)};
}

static OrderedChunk *add_chunk(OrderedSet *set, size_t position) {
    OrderedChunk *chunk = set->spare ? set->spare : NEW(set->arena, OrderedChunk);
    set->spare = chunk->next_spare;
    VEC_RESERVE(set->arena, &set->chunks, 1);
    OrderedChunk **place = &set->chunks.items[position];
    memmove(place + 1, place, (set->chunks.count++ - position) * sizeof *place);
    return *place = chunk;
}

static void drop_chunk(OrderedSet *set, size_t position) {
    OrderedChunk **place = &set->chunks.items[position];
    (*place)->next_spare = set->spare;
    set->spare = *place;
    memmove(place, place + 1, (--set->chunks.count - position) * sizeof *place);
}

void ordered_add_parts(OrderedSet *set, uint64_t key, uint64_t tie, uint32_t value) {
    Ordered entry = {key, tie, value};
    Position at = set->chunks.count > 0 ? find(set, entry) : (Position){0};
    OrderedChunk *chunk = set->chunks.count > 0 ? set->chunks.items[at.chunk] : add_chunk(set, 0);
    Ordered *place = &chunk->entries[at.index];
    memmove(place + 1, place, (chunk->count++ - at.index) * sizeof *place);
    *place = entry;
    if (chunk->count == CHUNK_CAPACITY) {
        OrderedChunk *upper = add_chunk(set, at.chunk + 1);
        chunk->count = upper->count = CHUNK_CAPACITY / 2;
        memcpy(upper->entries, chunk->entries + chunk->count, upper->count * sizeof *place);
    }
}

void ordered_remove_parts(OrderedSet *set, uint64_t key, uint64_t tie, uint32_t value) {
    Ordered other = {key, tie, value};
    if (set->chunks.count == 0) {
        return;
    }
    Position at = find(set, other);
    OrderedChunk *chunk = set->chunks.items[at.chunk];
    Ordered *place = &chunk->entries[at.index];
    if (at.index < chunk->count && !is_before(&other, *place)) {
        memmove(place, place + 1, (--chunk->count - at.index) * sizeof *place);
    }
    if (chunk->count == 0) {
        drop_chunk(set, at.chunk);
    }
}

const Ordered *ordered_from(const OrderedSet *set, Ordered other) {
    if (set->chunks.count == 0) {
        return NULL;
    }
    Position at = find(set, other);
    const OrderedChunk *chunk = set->chunks.items[at.chunk];
    return at.index < chunk->count ? &chunk->entries[at.index] : NULL;
}

OrderedRow ordered_row_before(const OrderedSet *set, Ordered other) {
    Position at = set->chunks.count > 0 ? find(set, other) : (Position){0};
    if (at.index > 0) {
        return (OrderedRow){set->chunks.items[at.chunk]->entries, at.index};
    }
    const OrderedChunk *lower = at.chunk > 0 ? set->chunks.items[at.chunk - 1] : NULL;
    return lower ? (OrderedRow){lower->entries, lower->count} : (OrderedRow){0};
}

const Ordered *ordered_before(const OrderedSet *set, Ordered other) {
    OrderedRow row = ordered_row_before(set, other);
    return row.count > 0 ? &row.items[row.count - 1] : NULL;
}
