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
    return device->undercounts == ANSWER_YES ? SHORTFALL_UNDERCOUNT : SHORTFALL_NONE;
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
