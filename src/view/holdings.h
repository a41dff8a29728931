/* The things that a view stacks up: a device's blocks, some of them, or its segments. */
#ifndef SNAPVIZ_VIEW_HOLDINGS_H
#define SNAPVIZ_VIEW_HOLDINGS_H

#include "findings/study.h"

typedef enum {
    SUBJECT_BLOCKS,
    SUBJECT_NEVER_FREED,
    SUBJECT_SEGMENTS,
} Subject;

/* They are numbered like the run's requests, or for segments like its spans. */
typedef struct {
    const DeviceStudy *device;
    Subject subject;
    size_t count;
    Staircase total; /* for a subject other than all blocks */
} Holdings;

typedef struct {
    int64_t size;
    Moment born;
    Moment freed; /* equal to `born` for one that the subject leaves out */
} Holding;

Holdings holdings_of_blocks(const DeviceStudy *device);
Holdings holdings_new(Arena *arena, const DeviceStudy *device, Subject subject);

static inline Holding holding_at(const Holdings *holdings, size_t index) {
    const Run *run = holdings->device->run;
    if (holdings->subject == SUBJECT_SEGMENTS) {
        const Span *span = &run->placement.spans.items[index];
        return (Holding){span->segment.size, span->born, span->freed};
    }
    const Request *request = request_at(run, index);
    bool is_left_out = holdings->subject == SUBJECT_NEVER_FREED && request->freed != NEVER;
    return (Holding){block_of(run, index).size, request->born,
                     is_left_out ? request->born : request->freed};
}

static inline bool is_held_at(Holding holding, Moment moment) {
    return holding.born <= moment && moment < holding.freed;
}

/* A segment belongs to the site whose request made the allocator reserve it. */
SiteId holding_site(const Holdings *holdings, size_t index);

int64_t holdings_total(const Holdings *holdings, Moment moment);
Level holdings_highest(const Holdings *holdings, Window window);
const char *holdings_moment_name(Arena *arena, const Holdings *holdings, Moment moment);
/* Largest first. */
SiteTotalVec holdings_by_site(Arena *arena, const Holdings *holdings, Moment moment);

#endif
