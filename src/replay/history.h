/* The replay of one device: when each block and segment existed, and the totals at every moment.
 * Every other analysis starts from here, and none pairs the trace's events for itself. */
#ifndef SNAPVIZ_REPLAY_HISTORY_H
#define SNAPVIZ_REPLAY_HISTORY_H

#include "model/summary.h"

/* Moment N is just after event N, and -1 is the start. The moment after the last event's is the
 * state that the file's segments describe. In a consistent file the two are the same. */
typedef int32_t Moment;

#define START ((Moment)-1)
#define NEVER ((Moment)INT32_MAX)

typedef struct {
    uint64_t address;
    int64_t size; /* of the block */
    int64_t requested;
    Moment born;
    Moment freed;    /* no longer allocated */
    Moment released; /* no longer active */
    StackId stack;
    ContextId context;
    bool older : 1;      /* than the recording */
    bool size_known : 1; /* from the file, rather than worked out */
    bool is_amount : 1;  /* bytes known to be in use, but not as one block */
} Allocation;

/* A segment, or one shape of an expandable segment, from `born` until `freed`. */
typedef struct {
    Segment segment;
    Moment born;
    Moment freed;
} Span;

typedef VEC(Allocation) AllocationVec;
typedef VEC(Span) SpanVec;

typedef struct {
    int64_t allocated;
    int64_t active;
    int64_t requested;
} Totals;

typedef struct {
    Moment moment;
    int64_t bytes;
} ReservedStep;

/* What the replay had to work around. */
typedef struct {
    int64_t contradictions;
    bool lacks_free_requested;
    bool lacks_free_completed;
    bool start_is_lower_bound;
} Gaps;

typedef struct {
    const Snapshot *snapshot;
    const Device *device;
    /* Those born during the trace are in order of birth; older ones may stand anywhere. */
    AllocationVec allocations;
    SpanVec spans;
    uint32_t *owners;           /* by event: its allocation, or NO_INDEX */
    Totals *totals;             /* by moment + 1 */
    VEC(ReservedStep) reserved; /* never empty */
    bool knows[MEASURE_COUNT];
    bool has_segments;
    bool has_addresses;
    bool has_times;
    Gaps gaps;

    /* The moments under study, and the peaks among them. */
    Moment first;
    Moment last;
    Measures peak;
    Moment peak_moment;
} History;

/* The events to study, both included. */
typedef struct {
    int64_t from;
    int64_t to;
} EventRange;

#define ALL_EVENTS ((EventRange){0, INT64_MAX})

History *history_replay(Arena *arena, const Snapshot *snapshot, const Device *device,
                        EventRange range);

/* For plotting: the same history with segments in the place of blocks, and with only the blocks
 * that are never freed. */
History *history_of_segments(Arena *arena, const History *history);
History *history_never_freed(Arena *arena, const History *history);

Measures history_measures(const History *history, Moment moment);
int64_t history_reserved(const History *history, Moment moment);

static inline int64_t history_allocated(const History *history, Moment moment) {
    return history->totals[moment + 1].allocated;
}

static inline Moment history_end(const History *history) {
    return (Moment)history->device->events.count;
}

/* The event number that users know a moment by. */
static inline Moment history_event(const History *history, Moment moment) {
    return moment == history_end(history) ? moment - 1 : moment;
}

static inline Moment history_last_event(const History *history) {
    return history_event(history, history->last);
}

static inline int64_t history_event_count(const History *history) {
    return history_last_event(history) - history->first;
}

static inline bool is_allocated_at(const Allocation *allocation, Moment moment) {
    return allocation->born <= moment && moment < allocation->freed;
}

static inline bool is_active_at(const Allocation *allocation, Moment moment) {
    return allocation->born <= moment && moment < allocation->released;
}

static inline bool span_exists_at(const Span *span, Moment moment) {
    return span->born <= moment && moment < span->freed;
}

/* The number of moments under study at which it is allocated. */
static inline int64_t moments_allocated(const History *history, const Allocation *allocation) {
    int64_t until = min_i64(allocation->freed, history->last + 1);
    return max_i64(until - max_i64(allocation->born, history->first), 0);
}

static inline bool event_has_address(const History *history, const Event *event) {
    return history->has_addresses && event->action != ACTION_OOM &&
           event->action != ACTION_SNAPSHOT;
}

/* The stack of the call that freed it, or 0. */
StackId history_free_stack(const History *history, const Allocation *allocation);

#endif
