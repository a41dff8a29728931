#include "model/summary.h"

const char *measure_name(Measure measure) {
    static const char *const names[] = {"allocated", "active", "requested", "reserved"};
    return names[measure];
}

const char *verdict_name(Verdict verdict) {
    static const char *const names[] = {"limit", "fragmentation", "capacity", "unknown"};
    return names[verdict];
}

const char *finding_kind_name(FindingKind kind) {
    static const char *const names[FINDING_KIND_COUNT] = {
        "oom", "leak", "outlier", "peak", "garbage", "cache", "steps", "change",
    };
    return names[kind];
}

int device_urgency_order(const DeviceSummary *left, const DeviceSummary *right) {
    int order = ORDER(left->device == HOST_DEVICE, right->device == HOST_DEVICE);
    if (order == 0) {
        order = ORDER(right->ooms.count > 0, left->ooms.count > 0);
    }
    if (order == 0) {
        order = ORDER(right->peak.bytes[MEASURE_ALLOCATED], left->peak.bytes[MEASURE_ALLOCATED]);
    }
    return order;
}
