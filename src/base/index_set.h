/* A set of indexes below a fixed bound that finds the nearest member in a few steps: a bitmap with
 * a summary bitmap above it, and so on up to a single word. */
#ifndef SNAPVIZ_BASE_INDEX_SET_H
#define SNAPVIZ_BASE_INDEX_SET_H

#include "base/arena.h"

#include <stdint.h>

enum { INDEX_SET_MAX_LEVELS = 6 }; /* 64^6 is more than 2^32 */

typedef struct {
    uint64_t *levels[INDEX_SET_MAX_LEVELS];
    int level_count;
} IndexSet;

IndexSet index_set_new(Arena *arena, size_t bound);
void index_set_add(IndexSet *set, uint32_t index);
void index_set_remove(IndexSet *set, uint32_t index);
/* The smallest member above `index`, or NO_INDEX. */
uint32_t index_set_after(const IndexSet *set, uint32_t index);
/* The largest member at or below `index`, or NO_INDEX. */
uint32_t index_set_up_to(const IndexSet *set, uint32_t index);

#endif
