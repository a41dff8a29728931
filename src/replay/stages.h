/* The stages of recording_replay(), and what they share. */
#ifndef SNAPVIZ_REPLAY_STAGES_H
#define SNAPVIZ_REPLAY_STAGES_H

#include "base/key_ids.h"
#include "replay/recording.h"

typedef struct {
    Arena *arena; /* for results */
    Arena *scratch;
    Recording *recording;
    Workload *workload;
    Placement *placement;
    Interner routes;
    IndexVec route_of_context; /* each plus one, or 0 until it is needed */
    MomentVec other_events;    /* those that are about no block: segments, OOMs and marks */
} Replay;

static inline bool is_release(Action action) {
    return action == ACTION_SEGMENT_FREE || action == ACTION_SEGMENT_UNMAP;
}

Replay replay_begin(Arena *arena, Recording *recording);
uint32_t replay_route(Replay *replay, Route route);
uint32_t replay_route_of(Replay *replay, ContextId context);

/* Adds a request that is never freed, with the route of its context and a block of its own size.
 * The caller fills in the rest, since copying a whole request through the stack stalls the replay.
 */
Request *replay_add(Replay *replay, int64_t size, ContextId context, Moment born, uint64_t address);

typedef struct {
    KeyIds ids;
    IndexVec of_request;
} Addresses;

/* Pairs each alloc with its frees and with the final blocks. */
Addresses replay_lifetimes(Replay *replay);
/* Gives the requests what the recorder saw of them. */
void replay_sightings(Replay *replay);
/* Undoes the trace from the final segments, to find when each segment existed. */
void replay_spans(Replay *replay);
/* Finds each block's size and pool, by the allocator's rules and the holes at the time. */
void replay_block_sizes(Replay *replay, Addresses *addresses);
/* Tells the calls of empty_cache() from the allocator's own retries, and finds the frees that those
 * waited for. */
void replay_flushes(Replay *replay);
/* Replaces all of the above for profiler exports, which log amounts and have no final state. */
void replay_ledger(Replay *replay);
/* Notes the requests that were refused. */
void replay_failures(Replay *replay);

#endif
