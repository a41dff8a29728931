/* As much of a run as a page can carry. When that is not all of it, the page has every event and
 * allocation around the key moments, and elsewhere only the state at a few thousand checkpoints. */
#ifndef SNAPVIZ_VIEW_EXCERPT_H
#define SNAPVIZ_VIEW_EXCERPT_H

#include "view/bundles.h"
#include "view/timeline.h"

typedef struct {
    IndexVec allocations; /* in the workload's order */
    IndexVec spans;
    MomentVec moments;     /* where the cursor can stop, in order */
    MomentVec checkpoints; /* among the moments; empty when the page has every event */
    Merged merged;
    Forecasts forecasts;   /* at those moments */
    int64_t dropped_spans; /* of those that the cursor could see */
} Excerpt;

/* Keeps everything if there are at most `limit` allocations. `bands` has BAND_GROUPINGS items,
 * and `axis` is NULL when there are no events. */
Excerpt excerpt_new(Arena *arena, const DeviceStudy *device, const Bands *bands, const Axis *axis,
                    Moment focus, size_t limit);
/* The position of a request among the excerpt's allocations, or NO_INDEX. */
uint32_t excerpt_row(const Excerpt *excerpt, uint32_t request);

#endif
