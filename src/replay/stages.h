/* The stages of history_replay(). Results go in `arena`. */
#ifndef SNAPVIZ_REPLAY_STAGES_H
#define SNAPVIZ_REPLAY_STAGES_H

#include "base/key_ids.h"
#include "base/ranking.h"
#include "workload/edges.h"

typedef struct {
    KeyIds ids;
    IndexVec of_allocation;
} Addresses;

/* Pairs each alloc with its frees and with the final blocks. Sizes are still the requested ones. */
Addresses replay_lifetimes(Arena *arena, Arena *scratch, History *history);
/* Undoes the trace from the final segments, to find when each segment existed. */
void replay_spans(Arena *arena, History *history);
/* Turns requested sizes into block sizes, by the allocator's rules and the holes at the time. */
void replay_block_sizes(Arena *arena, Arena *scratch, History *history, Addresses *addresses);
/* Replaces all of the above for profiler exports, which log amounts and have no final state. */
void replay_ledger(Arena *arena, History *history);

/* Each start and end of a span, in order. */
KeyedVec span_changes(Arena *arena, const SpanVec *spans);

/* Moments must come in order, starting with START. */
void set_reserved(Arena *arena, History *history, Moment moment, int64_t bytes);

#endif
