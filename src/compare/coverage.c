#include "compare/coverage.h"

bool is_window(const DeviceSummary *device) {
    /* The first release saved no total, but a peak past the count of events gives --from away. */
    return device->total_events == UNKNOWN ? device->peak_event >= device->events
                                           : device->events < device->total_events;
}

/* Pinned memory in a snapshot has segments; the CPU's tensors in a profile have none. */
static bool is_host_of_profile(const DeviceSummary *device) {
    return device->device == HOST_DEVICE && device->peak.bytes[MEASURE_RESERVED] == UNKNOWN;
}

Shortfall shortfall_of(const DeviceSummary *device, Scope scope) {
    if (is_host_of_profile(device) && !scope.is_host) {
        return SHORTFALL_HOST_ONLY;
    }
    int64_t recorded = device->total_events == UNKNOWN ? device->events : device->total_events;
    if (recorded <= 1) {
        return recorded == 1 ? SHORTFALL_ONE_EVENT : SHORTFALL_NO_HISTORY;
    }
    if (is_window(device) && (!scope.is_window || device->events == 0)) {
        return SHORTFALL_WINDOW;
    }
    if (device_crash(device)) {
        return SHORTFALL_CRASH;
    }
    if (process_peak(device, MEASURE_ALLOCATED) > device->peak.bytes[MEASURE_ALLOCATED]) {
        return SHORTFALL_PEAK_LOST;
    }
    return device->undercounts == ANSWER_YES ? SHORTFALL_UNDERCOUNT : SHORTFALL_NONE;
}

/* PyTorch's counters are of the whole process, so they say nothing of a window. */
static bool has_counters(const DeviceSummary *device) {
    return device->has_facts && !is_window(device);
}

int64_t process_peak(const DeviceSummary *device, Measure measure) {
    int64_t counted =
        measure == MEASURE_RESERVED ? device->facts.peak_reserved : device->facts.peak_allocated;
    return max_i64(device->peak.bytes[measure], has_counters(device) ? counted : UNKNOWN);
}

int64_t lost_ooms(const DeviceSummary *device) {
    int64_t shown = (int64_t)device->ooms.count;
    return has_counters(device) ? max_i64(device->facts.ooms, shown) - shown : 0;
}

OomVec ooms_that_count(Arena *arena, const DeviceSummary *device) {
    OomVec ooms = {0};
    for (size_t i = 0; i < device->ooms.count; i++) {
        const Oom *oom = &device->ooms.items[i];
        if (!oom->is_probe || oom->survived != ANSWER_YES) {
            VEC_PUSH(arena, &ooms, *oom);
        }
    }
    return ooms;
}
