/* How blocks fill the segments at one moment. */
#ifndef SNAPVIZ_WORKLOAD_LAYOUT_H
#define SNAPVIZ_WORKLOAD_LAYOUT_H

#include "workload/run.h"

/* The first four add up to `reserved`. */
typedef struct {
    int64_t used;     /* requested bytes of allocated blocks */
    int64_t rounding; /* the rest of those blocks */
    int64_t pending;
    int64_t free;
    int64_t reserved;
    int64_t largest_free;
} Usage;

typedef struct {
    Segment segment;
    const uint32_t *blocks; /* requests, by address */
    size_t block_count;
    Usage usage;
} LaidSegment;

/* The segments that one request could be served from: one size class of one pool, on one stream. */
typedef struct {
    const LaidSegment *segments; /* largest first */
    size_t segment_count;
    Usage usage;
} Lane;

typedef struct {
    Moment moment;
    VEC(LaidSegment) segments;
    VEC(Lane) lanes; /* most reserved first */
    Usage usage;
} Layout;

Layout layout_at(Arena *arena, const Run *run, Moment moment);

/* "large pool, default stream", or "private pool (0, 1), small blocks, stream 0x5f3a". */
const char *lane_name(Arena *arena, const Segment *segment);
const char *stream_name(Arena *arena, int64_t stream);
const char *private_pool_name(Arena *arena, PoolId pool);

#endif
