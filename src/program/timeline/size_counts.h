/* How many blocks there are of each size. */
#ifndef SNAPVIZ_PROGRAM_TIMELINE_SIZE_COUNTS_H
#define SNAPVIZ_PROGRAM_TIMELINE_SIZE_COUNTS_H

#include "base/key_ids.h"
#include "base/numbers.h"

/* Start one as {.ids = {.arena = arena}}. */
typedef struct {
    KeyIds ids;
    NumberVec counts;
} SizeCounts;

/* The pointer lasts until another size is added. */
static inline int64_t *size_count_of(SizeCounts *counts, int64_t size) {
    uint32_t id = key_id(&counts->ids, (uint64_t)size);
    if (id == counts->counts.count) {
        VEC_PUSH(counts->ids.arena, &counts->counts, 0);
    }
    return &counts->counts.items[id];
}

static inline int64_t size_count(const SizeCounts *counts, int64_t size) {
    uint32_t id = key_lookup(&counts->ids, (uint64_t)size);
    return id == NO_INDEX ? 0 : counts->counts.items[id];
}

/* Takes one away, if there is one. */
static inline bool size_count_take(SizeCounts *counts, int64_t size) {
    uint32_t id = key_lookup(&counts->ids, (uint64_t)size);
    return id != NO_INDEX && counts->counts.items[id] > 0 && counts->counts.items[id]-- > 0;
}

static inline int64_t size_at(const SizeCounts *counts, size_t id) {
    return (int64_t)counts->ids.keys.items[id];
}

static inline int64_t size_counts_bytes(const SizeCounts *counts) {
    int64_t bytes = 0;
    for (size_t id = 0; id < counts->counts.count; id++) {
        bytes += size_at(counts, id) * counts->counts.items[id];
    }
    return bytes;
}

static inline SizeCounts size_counts_times(Arena *arena, const SizeCounts *counts, int factor) {
    SizeCounts copy = {.ids = {.arena = arena}};
    for (size_t id = 0; id < counts->counts.count; id++) {
        *size_count_of(&copy, size_at(counts, id)) = counts->counts.items[id] * factor;
    }
    return copy;
}

static inline SizeCounts size_counts_copy(Arena *arena, const SizeCounts *counts) {
    return size_counts_times(arena, counts, 1);
}

#endif
