/* A counting sort by moment. */
#include "workload/edges.h"

static void count_edge(uint32_t *ends, Moment moment) {
    if (moment != NEVER) {
        ends[moment + 1]++;
    }
}

static void put_edge(Edge *edges, uint32_t *ends, Moment moment, uint32_t request, EdgeKind kind) {
    if (moment != NEVER) {
        edges[--ends[moment + 1]] = request << EDGE_KIND_BITS | kind;
    }
}

Edges edges_in_order(Arena *arena, const Workload *workload) {
    const RequestVec *requests = &workload->requests;
    if (requests->count >> (32 - EDGE_KIND_BITS) != 0) {
        fail_out_of_memory();
    }
    Arena *scratch = arena_new(arena);
    size_t moments = (size_t)workload->end + 2;
    uint32_t *ends = NEW_ARRAY(scratch, uint32_t, moments); /* where each moment's edges end */
    for (size_t i = 0; i < requests->count; i++) {
        count_edge(ends, requests->items[i].born);
        count_edge(ends, requests->items[i].freed);
        count_edge(ends, requests->items[i].released);
    }
    for (size_t i = 1; i < moments; i++) {
        ends[i] += ends[i - 1];
    }
    size_t count = ends[moments - 1];
    Edge *edges = NEW_ARRAY(arena, Edge, count);
    /* Each moment is filled from its end, so what goes last is put first. */
    for (uint32_t i = (uint32_t)requests->count; i-- > 0;) {
        put_edge(edges, ends, requests->items[i].born, i, EDGE_BIRTH);
    }
    for (uint32_t i = (uint32_t)requests->count; i-- > 0;) {
        put_edge(edges, ends, requests->items[i].released, i, EDGE_RELEASE);
        put_edge(edges, ends, requests->items[i].freed, i, EDGE_FREE);
    }
    arena_free(scratch);
    return (Edges){edges, count};
}
