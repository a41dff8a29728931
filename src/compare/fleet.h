/* Many inputs side by side, each device among its peers. */
#ifndef SNAPVIZ_COMPARE_FLEET_H
#define SNAPVIZ_COMPARE_FLEET_H

#include "model/summary.h"

/* One device of one input. */
typedef struct Member {
    size_t input_index;
    const InputSummary *input;
    const DeviceSummary *device;
    const char *short_path; /* without the folders that all inputs share */
    const char *name;       /* enough of the path and device to tell it from the others */
    /* The members that it is measured against, lowest peak first, and the one in their middle. It
     * may be among them. Both are NULL for the host, and for a lone GPU. */
    const IndexVec *peers;
    const struct Member *median;
} Member;

typedef struct {
    InputSummaryVec inputs;
    size_t shared_folder_length;
    VEC(Member) members; /* in the order of the inputs */
    const Member *worst; /* NULL when there is no device at all */
    bool has_peers;      /* there are several GPUs */
} Fleet;

Fleet *fleet_new(Arena *arena, InputSummaryVec inputs);
Fleet *fleet_of_one(Arena *arena, const InputSummary *input);

static inline const char *short_path_of(const Fleet *fleet, size_t input) {
    return fleet->inputs.items[input].path + fleet->shared_folder_length;
}

static inline int64_t device_peak(const DeviceSummary *device) {
    return device->peak.bytes[MEASURE_ALLOCATED];
}

static inline int64_t member_peak(const Member *member) {
    return device_peak(member->device);
}

/* With only one or two peers, `median` is just the lowest of them. */
static inline bool has_true_median(const Member *member) {
    return member->peers && member->peers->count > 2;
}

static inline int64_t member_excess(const Member *member) {
    return member->median ? member_peak(member) - member_peak(member->median) : UNKNOWN;
}

/* False if it crashed or has no history, so that its peak cannot stand for its peers'. */
bool member_is_comparable(const Member *member);
/* NULL if the input has no such device. */
const DeviceSummary *device_numbered(const InputSummary *input, int number);
/* The host is left out wherever there is a GPU beside it. */
bool is_set_aside(const InputSummary *input, const DeviceSummary *device);

#endif
