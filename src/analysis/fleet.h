/* Many inputs side by side: which rank stands out, and why. */
#ifndef SNAPVIZ_ANALYSIS_FLEET_H
#define SNAPVIZ_ANALYSIS_FLEET_H

#include "model/summary.h"

/* One device of one input. */
typedef struct {
    size_t input_index;
    const InputSummary *input;
    const DeviceSummary *device;
    const char *short_path; /* without the folders that all inputs share */
    const char *name;       /* enough of the path and device to tell it from the others */
} Member;

typedef struct {
    InputSummaryVec inputs;
    VEC(Member) members;  /* in the order of the inputs */
    const Member *worst;  /* NULL when there is no device at all */
    const Member *median; /* by allocated peak; NULL unless there are several GPUs */
    Finding finding;      /* if there is a median */
} Fleet;

Fleet *fleet_new(Arena *arena, InputSummaryVec inputs);
Fleet *fleet_of_one(Arena *arena, const InputSummary *input);

static inline int64_t member_peak(const Member *member) {
    return member->device->peak.bytes[MEASURE_ALLOCATED];
}

/* The host is left out wherever there is a GPU beside it. */
bool is_set_aside(const InputSummary *input, const DeviceSummary *device);

#endif
