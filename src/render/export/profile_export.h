/* Writes a history in the two JSON forms of the profiler's export_memory_timeline. */
#ifndef SNAPVIZ_RENDER_EXPORT_PROFILE_EXPORT_H
#define SNAPVIZ_RENDER_EXPORT_PROFILE_EXPORT_H

#include "findings/study.h"
#include "render/write/out.h"

/* `device` may be NULL, which gives the empty form. */
void export_levels(Out *out, const DeviceStudy *device);
void export_raw(Out *out, const DeviceStudy *device);

typedef struct {
    Moment moment;
    int64_t bytes;
    uint8_t category; /* which may be the user's own */
} Delta;

typedef VEC(Delta) DeltaVec;

/* Each start and end of an allocation, in order. */
DeltaVec export_deltas(Arena *arena, const DeviceStudy *device);
/* Since 1970. The start takes the first event's time, as in PyTorch's files. Without times, events
 * count as microseconds. */
int64_t export_time_us(const DeviceStudy *device, Moment moment);

#endif
