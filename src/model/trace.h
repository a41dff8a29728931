/* One device's events. A trace can hold many millions, but they have few addresses and few kinds,
 * so each is stored in 16 bytes. */
#ifndef SNAPVIZ_MODEL_TRACE_H
#define SNAPVIZ_MODEL_TRACE_H

#include "model/symbols.h"

typedef enum {
    ACTION_ALLOC,
    ACTION_FREE_REQUESTED,
    ACTION_FREE_COMPLETED,
    ACTION_SEGMENT_ALLOC,
    ACTION_SEGMENT_FREE,
    ACTION_SEGMENT_MAP,
    ACTION_SEGMENT_UNMAP,
    ACTION_OOM,
    ACTION_SNAPSHOT,
    ACTION_ANNOTATE,
    ACTION_FREE, /* a profiler's free, which has a single stage */
    ACTION_UNKNOWN,
    ACTION_COUNT,
} Action;

enum { CONTEXT_BITS = 28 };

typedef struct {
    union {
        uint64_t address;
        int64_t device_free; /* for ACTION_OOM; may be UNKNOWN */
    };
    int64_t size;    /* as requested, for blocks */
    int64_t time_us; /* may be UNKNOWN */
    StackId stack;
    unsigned context : CONTEXT_BITS;
    unsigned action : 32 - CONTEXT_BITS;
} Event;

typedef VEC(Event) EventVec;

/* All of an event but its address and time. */
typedef struct {
    int64_t size;
    StackId stack;
    unsigned context : CONTEXT_BITS;
    unsigned action : 32 - CONTEXT_BITS;
} EventKind;

typedef struct {
    int64_t time_us;
    uint32_t address; /* an index into `addresses` */
    uint32_t kind;    /* an index into `kinds` */
} StoredEvent;

typedef struct {
    StoredEvent *stored; /* may lie inside a larger array, so it cannot grow */
    size_t count;
    VEC(uint64_t) addresses; /* no two are equal; an OOM's free bytes count as one */
    VEC(EventKind) kinds;    /* each belongs to some event, but two may be equal */
} Trace;

Trace trace_new(Arena *arena, const EventVec *events);

static inline const EventKind *trace_kind(const Trace *trace, size_t index) {
    return &trace->kinds.items[trace->stored[index].kind];
}

static inline Event trace_event(const Trace *trace, size_t index) {
    const StoredEvent *stored = &trace->stored[index];
    const EventKind *kind = trace_kind(trace, index);
    return (Event){.address = trace->addresses.items[stored->address],
                   .size = kind->size,
                   .time_us = stored->time_us,
                   .stack = kind->stack,
                   .context = kind->context,
                   .action = kind->action};
}

const char *action_name(Action action);

#endif
