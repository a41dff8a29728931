#include "view/outline.h"

#include <math.h>

/* The state before the first event is drawn too. */
static int64_t state_count(const DeviceSummary *device) {
    return device->events + 1;
}

size_t outline_column(const DeviceSummary *device, int64_t event) {
    int64_t state = clamp_i64(event - device->first_event + 1, 0, device->events);
    return (size_t)(state * OUTLINE_COLUMNS / state_count(device));
}

static Moment first_moment_from(const DeviceStudy *device, int64_t column) {
    int64_t states = round_up(column * state_count(device->summary), OUTLINE_COLUMNS);
    return device->window.first + (Moment)(states / OUTLINE_COLUMNS);
}

Outline outline_of(const DeviceStudy *device) {
    double peak = (double)max_i64(device->summary->peak.bytes[MEASURE_ALLOCATED], 1);
    Outline outline = {.is_known = true};
    for (int64_t column = 0; column < OUTLINE_COLUMNS; column++) {
        Moment last = column + 1 < OUTLINE_COLUMNS ? first_moment_from(device, column + 1) - 1
                                                   : device->window.last;
        /* A column in which no event falls carries on the state before it. */
        Window moments = {(Moment)min_i64(first_moment_from(device, column), last), last};
        double highest = (double)run_highest(device->run, moments).bytes;
        outline.heights[column] = (uint8_t)ceil(highest / peak * OUTLINE_TOP);
    }
    return outline;
}
