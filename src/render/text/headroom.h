/* The device's size and what the run left of it. Only `snapviz record` notes the size. */
#ifndef SNAPVIZ_RENDER_TEXT_HEADROOM_H
#define SNAPVIZ_RENDER_TEXT_HEADROOM_H

#include "model/summary.h"

typedef struct {
    int64_t bytes;      /* UNKNOWN if the device's size is, and then the rest is NULL */
    const char *device; /* "80.0 GiB on NVIDIA A100" */
    bool ran_out;
} Headroom;

/* Above the reserved peak of the whole run, whatever part of it the trace holds, and above what the
 * CUDA context and other processes are known to take. */
Headroom headroom_of(Arena *arena, const DeviceSummary *device);
/* NULL if there is nothing to say. */
const char *headroom_sentence(Arena *arena, const InputSummary *input, const DeviceSummary *device);

#endif
