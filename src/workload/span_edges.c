#include "workload/span_edges.h"

static Keyed edge_at(Moment moment, bool opens, uint32_t span) {
    return (Keyed){(uint64_t)(moment + 1) * 2 + opens, span};
}

KeyedVec span_edges(Arena *arena, const SpanVec *spans) {
    KeyedVec edges = {0};
    for (uint32_t i = 0; i < spans->count; i++) {
        const Span *span = &spans->items[i];
        if (span->born == span->freed) {
            continue;
        }
        VEC_PUSH(arena, &edges, edge_at(span->born, true, i));
        if (span->freed != NEVER) {
            VEC_PUSH(arena, &edges, edge_at(span->freed, false, i));
        }
    }
    keyed_sort(arena, &edges);
    return edges;
}
