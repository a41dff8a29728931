#include "model/coverage.h"

#include "base/text.h"

bool is_window(const DeviceSummary *device) {
    /* The first release saved no total, but a peak past the count of events gives --from away. */
    return device->total_events == UNKNOWN ? device->peak_event >= device->events
                                           : device->events < device->total_events;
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

bool ended_by_oom(const RecorderFacts *recorder) {
    return recorder->ending == ENDED_BY_EXCEPTION && recorder->ended_by &&
           ends_with(recorder->ended_by, "OutOfMemoryError");
}

static bool ended_in_failure(const RecorderFacts *recorder) {
    return recorder->ending == ENDED_BY_EXCEPTION || recorder->ending == ENDED_BY_STATUS ||
           recorder->ending == ENDED_BY_SIGNAL;
}

/* Once the process has ended the counters reach to its end, so they fill the gap. They cannot say
 * whether it got over an OOM that came meanwhile. */
static bool went_on_unrecorded(const RecorderFacts *recorder, int64_t lost_ooms) {
    if (recorder->ending != ENDED_UNKNOWN) {
        return recorder->reason == WRITTEN_WHEN_TURNED_OFF && lost_ooms > 0;
    }
    return recorder->went_on ||
           (recorder->reason != WRITTEN_FOR_UNKNOWN_REASON && recorder->reason != WRITTEN_AT_EXIT);
}

/* A window that the user chose is judged on what it holds, whatever came of the process. */
static Shortfall shortfall_of_ending(const DeviceSummary *device, const RecorderFacts *recorder,
                                     int64_t lost_ooms) {
    if (device_crash(device) || (lost_ooms > 0 && ended_by_oom(recorder))) {
        return SHORTFALL_CRASH;
    }
    if (is_window(device) || recorder->reason == WRITTEN_AFTER_STEPS) {
        return SHORTFALL_NONE;
    }
    if (ended_in_failure(recorder)) {
        return SHORTFALL_FAILED;
    }
    return went_on_unrecorded(recorder, lost_ooms) ? SHORTFALL_WENT_ON : SHORTFALL_NONE;
}

static Shortfall shortfall_of(const DeviceSummary *device, const RecorderFacts *recorder,
                              int64_t lost_ooms) {
    int64_t recorded = device->total_events == UNKNOWN ? device->events : device->total_events;
    if (recorded <= 1) {
        return recorded == 1 ? SHORTFALL_ONE_EVENT : SHORTFALL_NO_HISTORY;
    }
    if (device->events == 0) {
        return SHORTFALL_WINDOW;
    }
    Shortfall ending = shortfall_of_ending(device, recorder, lost_ooms);
    if (ending != SHORTFALL_NONE) {
        return ending;
    }
    bool is_counted = has_counters(device) && device->facts.peak_allocated != UNKNOWN;
    if (device->history == HISTORY_WRAPPED && !is_counted && !is_window(device)) {
        return SHORTFALL_WRAPPED;
    }
    if (process_peak(device, MEASURE_ALLOCATED) > device->peak.bytes[MEASURE_ALLOCATED]) {
        return SHORTFALL_PEAK_LOST;
    }
    return device->undercounts == ANSWER_YES ? SHORTFALL_UNDERCOUNT : SHORTFALL_NONE;
}

Coverage coverage_of(const DeviceSummary *device, const RecorderFacts *recorder) {
    int64_t shown = (int64_t)device->ooms.count;
    int64_t lost_ooms = has_counters(device) ? max_i64(device->facts.ooms, shown) - shown : 0;
    return (Coverage){shortfall_of(device, recorder, lost_ooms), lost_ooms,
                      ended_in_failure(recorder) ? recorder->ended_by : NULL};
}

void coverage_share_crash(InputSummary *input) {
    bool has_crashed = false;
    for (size_t i = 0; i < input->devices.count; i++) {
        has_crashed |= input->devices.items[i].coverage.shortfall == SHORTFALL_CRASH;
    }
    for (size_t i = 0; i < input->devices.count && has_crashed; i++) {
        DeviceSummary *device = &input->devices.items[i];
        if (!peak_is_lower_bound(device) && !is_window(device)) {
            device->coverage.shortfall = SHORTFALL_FAILED;
        }
    }
}

bool peak_is_lower_bound(const DeviceSummary *device) {
    return device->coverage.shortfall != SHORTFALL_NONE &&
           device->coverage.shortfall != SHORTFALL_PEAK_LOST;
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
