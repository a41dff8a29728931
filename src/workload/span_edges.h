/* The starts and ends of spans, as sorted keys. At one moment the ends come first. */
#ifndef SNAPVIZ_WORKLOAD_SPAN_EDGES_H
#define SNAPVIZ_WORKLOAD_SPAN_EDGES_H

#include "base/ranking.h"
#include "workload/placement.h"

KeyedVec span_edges(Arena *arena, const SpanVec *spans);

static inline Moment span_edge_moment(Keyed edge) {
    return (Moment)(edge.key / 2) - 1;
}

static inline bool span_edge_opens(Keyed edge) {
    return edge.key % 2 == 1;
}

#endif
