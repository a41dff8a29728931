/* The ways in which the allocator gives cached memory back to the device. */
#ifndef SNAPVIZ_ALLOCATOR_RECLAIM_H
#define SNAPVIZ_ALLOCATOR_RECLAIM_H

#include "allocator/cache.h"

/* What empty_cache() does, to the default pools or to a private one that is no longer in use. */
void reclaim_pool(Cache *cache, PoolId pool);
/* garbage_collection_threshold, which acts only under a cap. */
void reclaim_garbage(Cache *cache);
/* Blocks that max_split_size_mb keeps whole. Returns whether enough went for the request. */
bool reclaim_oversize(Cache *cache, uint32_t lane, int64_t size);

#endif
