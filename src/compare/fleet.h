/* Many inputs side by side: which rank stands out, and why. */
#ifndef SNAPVIZ_COMPARE_FLEET_H
#define SNAPVIZ_COMPARE_FLEET_H

#include "model/summary.h"

/* One device of one input. */
typedef struct Member {
    size_t input_index;
    const InputSummary *input;
    const DeviceSummary *device;
    const char *short_path;      /* without the folders that all inputs share */
    const char *name;            /* enough of the path and device to tell it from the others */
    const struct Member *median; /* of its peers, by allocated peak; NULL if it has none */
} Member;

typedef struct {
    InputSummaryVec inputs;
    VEC(Member) members; /* in the order of the inputs */
    const Member *worst; /* NULL when there is no device at all */
    bool has_peers;      /* there are several GPUs */
    Statement finding;   /* how they differ, if so */
} Fleet;

Fleet *fleet_new(Arena *arena, InputSummaryVec inputs);
Fleet *fleet_of_one(Arena *arena, const InputSummary *input);

static inline int64_t member_peak(const Member *member) {
    return member->device->peak.bytes[MEASURE_ALLOCATED];
}

static inline int64_t member_excess(const Member *member) {
    return member->median ? member_peak(member) - member_peak(member->median) : UNKNOWN;
}

/* The host is left out wherever there is a GPU beside it. */
bool is_set_aside(const InputSummary *input, const DeviceSummary *device);

#endif
