/* As much of a run as a page can carry. When that is not all of it, the allocations that matter
 * most are kept, and the rest are merged by site at a few thousand checkpoints. */
#ifndef SNAPVIZ_VIEW_EXCERPT_H
#define SNAPVIZ_VIEW_EXCERPT_H

#include "view/timeline.h"

/* The merged bytes of one site and band at one checkpoint. */
typedef struct {
    Moment moment;
    uint32_t example; /* one of the merged allocations */
    int64_t bytes;
} Remainder;

typedef struct {
    IndexVec allocations; /* in the workload's order */
    IndexVec spans;
    MomentVec moments;         /* where the cursor can stop, in order */
    MomentVec checkpoints;     /* empty when nothing is merged */
    VEC(Remainder) remainders; /* by moment */
    int64_t merged_allocations;
    int64_t dropped_spans;
} Excerpt;

/* Keeps everything if there are at most `limit` allocations. `bands` has BAND_GROUPINGS items,
 * and `axis` is NULL when there are no events. */
Excerpt excerpt_new(Arena *arena, const DeviceStudy *device, const Bands *bands, const Axis *axis,
                    Moment focus, size_t limit);

#endif
