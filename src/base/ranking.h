/* Ordering things by weight or by key, without moving the things themselves. */
#ifndef SNAPVIZ_BASE_RANKING_H
#define SNAPVIZ_BASE_RANKING_H

#include "base/vec.h"

typedef struct {
    uint64_t key;
    uint32_t index;
} Keyed;

typedef VEC(Keyed) KeyedVec;

/* Sorts by key in linear time. Equal keys keep their order. */
void keyed_sort(Arena *arena, KeyedVec *items);

/* The position of the first item whose key is at least `key`, in a sorted vector. */
size_t keyed_lower_bound(const KeyedVec *items, uint64_t key);

/* The indexes of the `limit` largest positive weights, largest first; the lower index wins ties. */
IndexVec rank_largest(Arena *arena, const int64_t *weights, size_t count, size_t limit);
/* The same indexes in their own order. */
IndexVec select_largest(Arena *arena, const int64_t *weights, size_t count, size_t limit);

#endif
