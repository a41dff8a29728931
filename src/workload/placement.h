/* Where an allocator put a workload's requests. It comes from a recording or from the simulator. */
#ifndef SNAPVIZ_WORKLOAD_PLACEMENT_H
#define SNAPVIZ_WORKLOAD_PLACEMENT_H

#include "model/snapshot.h"
#include "workload/staircase.h"

typedef struct {
    uint64_t address;
    int64_t size; /* of the block, which is at least that of the request */
} Placed;

/* A segment, or one shape of an expandable segment, from `born` until `freed`. */
typedef struct {
    Segment segment;
    Moment born;
    Moment freed;
} Span;

typedef VEC(Span) SpanVec;

/* A request that found no place. */
typedef struct {
    Moment moment;
    int64_t size;
    int64_t device_free; /* may be UNKNOWN */
} Shortage;

typedef struct {
    VEC(Placed) blocks; /* by request */
    SpanVec spans;
    Staircase reserved;
    VEC(Shortage) ooms;
} Placement;

static inline bool span_exists_at(const Span *span, Moment moment) {
    return span->born <= moment && moment < span->freed;
}

#endif
