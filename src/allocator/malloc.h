/* One request, served as PyTorch's native allocator serves it. */
#ifndef SNAPVIZ_ALLOCATOR_MALLOC_H
#define SNAPVIZ_ALLOCATOR_MALLOC_H

#include "allocator/cache.h"

typedef struct {
    uint32_t route;
    int64_t rounded;
    /* Where the recording put the segment that it made for this request, and how large that was.
     * Zero if that says nothing about this run. */
    Placed recorded_segment;
} Wish;

/* These give a taken piece, or 0. The first uses only what is cached. */
PieceId malloc_from_cache(Cache *cache, const Wish *wish);
/* Asks the device, having released what the settings allow before a retry. */
PieceId malloc_from_device(Cache *cache, const Wish *wish);
/* Whether a request that got nothing may empty the cache and ask once more. */
bool malloc_may_retry(const Cache *cache, const Wish *wish);
PieceId malloc_after_emptying(Cache *cache, const Wish *wish);

#endif
