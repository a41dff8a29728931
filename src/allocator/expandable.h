/* Expandable segments: address ranges whose pages are mapped as they are needed. */
#ifndef SNAPVIZ_ALLOCATOR_EXPANDABLE_H
#define SNAPVIZ_ALLOCATOR_EXPANDABLE_H

#include "allocator/cache.h"

/* Maps pages until a free piece holds `size`, and returns it, or 0 if the device is full. A new
 * range starts at `base`, or anywhere if that is 0. */
PieceId expandable_grow(Cache *cache, uint32_t lane, int64_t size, uint64_t base);
/* Gives back the whole pages of a free piece. */
void expandable_unmap(Cache *cache, PieceId id);
/* A new range of at least `size` bytes, as one piece that is in no set. */
PieceId expandable_reserve(Cache *cache, uint32_t lane, int64_t size, uint64_t base);

#endif
