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

void ordered_add(OrderedSet *set, Ordered entry);
/* Does nothing if there is no such entry. */
void ordered_remove(OrderedSet *set, Ordered entry);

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
