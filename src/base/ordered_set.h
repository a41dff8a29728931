/* Entries sorted by key, then tie, then value. They lie in short sorted arrays, so a small
 * set is as quick as one array and a large one never moves much. */
#ifndef SNAPVIZ_BASE_ORDERED_SET_H
#define SNAPVIZ_BASE_ORDERED_SET_H

#include "base/vec.h"

typedef struct {
    uint64_t key;
    uint64_t tie;
    uint32_t value;
} Ordered;

typedef struct OrderedChunk OrderedChunk;

/* Start one as {.arena = arena}. */
typedef struct {
    Arena *arena;
    VEC(OrderedChunk *) chunks;
    OrderedChunk *spare;
} OrderedSet;

void ordered_add_parts(OrderedSet *set, uint64_t key, uint64_t tie, uint32_t value);
void ordered_remove_parts(OrderedSet *set, uint64_t key, uint64_t tie, uint32_t value);

/* The parts travel in registers. Copying a whole entry through the stack stalls the simulator. */
static inline void ordered_add(OrderedSet *set, Ordered entry) {
    ordered_add_parts(set, entry.key, entry.tie, entry.value);
}

/* Does nothing if there is no such entry. */
static inline void ordered_remove(OrderedSet *set, Ordered entry) {
    ordered_remove_parts(set, entry.key, entry.tie, entry.value);
}

typedef struct {
    const Ordered *items;
    size_t count;
} OrderedRow;

/* The last few entries before `bound`, for a scan that does not search for each. It is empty only
 * if there is none, and lasts until the set changes. */
OrderedRow ordered_row_before(const OrderedSet *set, Ordered bound);

/* These give NULL when there is none. A result lasts until the set changes. */
const Ordered *ordered_from(const OrderedSet *set, Ordered least);
const Ordered *ordered_before(const OrderedSet *set, Ordered bound);

static inline const Ordered *ordered_after(const OrderedSet *set, Ordered entry) {
    entry.value++;
    return ordered_from(set, entry);
}

static inline const Ordered *ordered_last(const OrderedSet *set) {
    return ordered_before(set, (Ordered){UINT64_MAX, UINT64_MAX, UINT32_MAX});
}

#endif
