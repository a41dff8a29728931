/* The starts and ends of a workload's lifetimes, in order of time. At one moment the ends come
 * first, so that no total on the way is above the true one. */
#ifndef SNAPVIZ_WORKLOAD_EDGES_H
#define SNAPVIZ_WORKLOAD_EDGES_H

#include "workload/workload.h"

typedef enum {
    EDGE_FREE,
    EDGE_RELEASE,
    EDGE_BIRTH,
} EdgeKind;

/* A request's index and an EdgeKind. */
typedef uint32_t Edge;

enum { EDGE_KIND_BITS = 2 };

typedef struct {
    const Edge *items;
    size_t count;
} Edges;

Edges edges_in_order(Arena *arena, const Workload *workload);

static inline uint32_t edge_request(Edge edge) {
    return edge >> EDGE_KIND_BITS;
}

static inline EdgeKind edge_kind(Edge edge) {
    return (EdgeKind)(edge % (1U << EDGE_KIND_BITS));
}

static inline Moment edge_moment(const Workload *workload, Edge edge) {
    const Request *request = &workload->requests.items[edge_request(edge)];
    if (edge_kind(edge) == EDGE_BIRTH) {
        return request->born;
    }
    return edge_kind(edge) == EDGE_FREE ? request->freed : request->released;
}

#endif
