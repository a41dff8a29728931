/* Turns the comings and goings of memory into spans. A change to an expandable segment ends the
 * span of one shape and begins another. Time may run either way, since a trace is undone from its
 * end. */
#ifndef SNAPVIZ_WORKLOAD_SPAN_MAP_H
#define SNAPVIZ_WORKLOAD_SPAN_MAP_H

#include "base/ordered_set.h"
#include "workload/placement.h"

typedef struct {
    Arena *arena; /* of the spans */
    SpanVec *spans;
    bool runs_backwards;
    OrderedSet present; /* by address */
} SpanMap;

/* A segment as it is, joined to nothing. */
void span_map_put(SpanMap *map, Segment segment, Moment moment);
/* An expandable one joins the runs beside it. */
void span_map_add(SpanMap *map, Segment segment, Moment moment);
/* Takes a range out of whatever holds it, and returns how much of it was there. */
int64_t span_map_cut(SpanMap *map, uint64_t address, int64_t size, Moment moment);

#endif
