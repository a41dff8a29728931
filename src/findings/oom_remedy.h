/* What to do about an out-of-memory event. Only what the evidence supports is suggested. */
#ifndef SNAPVIZ_FINDINGS_OOM_REMEDY_H
#define SNAPVIZ_FINDINGS_OOM_REMEDY_H

#include "findings/study.h"
#include "workload/layout.h"

/* An OOM, the state around it, and the finding being written about it. */
typedef struct {
    Arena *arena;
    const DeviceStudy *device;
    const Oom *oom;
    Segment wanted; /* the lane that the request could be served from */
    Layout layout;
    NamedBytesVec categories;
    Statement finding;
} Incident;

static inline int64_t max_split_size(const Incident *incident) {
    return incident->device->study->snapshot->rules.max_split_size;
}

/* NULL when requests like this one are served from the lane. */
const char *why_other_lane(const Incident *incident, const Lane *lane);
/* May be NULL. */
const char *oom_remedy(const Incident *incident);

#endif
