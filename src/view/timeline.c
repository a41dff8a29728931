#include "view/timeline.h"

#include "base/ranking.h"

#include <math.h>

/* The states before the first event and after the last have no duration, so they are given this
 * share of the trace's. */
#define MARGIN 0.008
/* With less of the width than this, the passes that led to an OOM cannot be told apart. */
#define LEAST_SHARE_OF_WORK 0.5

static double clock_at(const Axis *axis, Moment moment) {
    const Recording *recording = axis->holdings.device->recording;
    Moment event = event_of_moment(&recording->run.workload, moment);
    return clock_position(&axis->clock, time_of_event(recording, event));
}

static double x_of(const Axis *axis, Moment moment) {
    return axis->by_time ? clock_at(axis, moment) : moment;
}

static double column_of(const Axis *axis, double x) {
    double column = (x - axis->from) / (axis->to - axis->from) * TIMELINE_COLUMNS;
    return fmin(fmax(column, 0), TIMELINE_COLUMNS);
}

double axis_column_of_time(const Axis *axis, int64_t time) {
    return column_of(axis, clock_position(&axis->clock, time));
}

double axis_column_of_moment(const Axis *axis, Moment moment) {
    return moment == axis->holdings.device->window.first ? 0 : column_of(axis, x_of(axis, moment));
}

static Moment last_drawn(const Holdings *holdings) {
    const DeviceStudy *device = holdings->device;
    const Oom *crash = device_crash(device->summary);
    if (crash) {
        return (Moment)max_i64(crash->event, holdings_highest(holdings, device->window).moment);
    }
    /* The end state is drawn only where a damaged trace makes it differ from the last event's. */
    Moment last = device->window.last;
    Moment last_event = study_last_event(device);
    return holdings_total(holdings, last) != holdings_total(holdings, last_event) ? last
                                                                                  : last_event;
}

/* The last moment of the window that lies before `x`, or else its first. */
static Moment last_before(const Axis *axis, Window window, double x) {
    while (window.first < window.last) {
        Moment middle = window.last - (window.last - window.first) / 2;
        if (x_of(axis, middle) < x) {
            window.first = middle;
        } else {
            window.last = middle - 1;
        }
    }
    return window.first;
}

static void choose_samples(Axis *axis) {
    Moment carried = axis->holdings.device->window.first;
    double width = (axis->to - axis->from) / TIMELINE_COLUMNS;
    for (size_t column = 0; column < TIMELINE_COLUMNS; column++) {
        double end =
            column + 1 < TIMELINE_COLUMNS ? axis->from + width * (double)(column + 1) : INFINITY;
        /* The state carried in from the column before competes too. */
        Window moments = {carried, last_before(axis, (Window){carried, axis->last}, end)};
        axis->samples[column] = holdings_highest(&axis->holdings, moments).moment;
        carried = axis->latest[column] = moments.last;
    }
}

/* A run that dies in its first step has often spent far longer loading its model than running it.
 */
static bool hides_the_work(const Axis *timed) {
    const DeviceStudy *device = timed->holdings.device;
    const Program *program = device->program;
    if (!device_crash(device->summary) || program->passes.count == 0) {
        return false;
    }
    Moment start = visit_at(program, program->passes.items[0].first_visit)->moments.first;
    start = (Moment)clamp_i64(start, device->window.first, timed->last);
    double share_of_events = (double)(timed->last - start) / (timed->last - device->window.first);
    double share_of_time = 1 - axis_column_of_moment(timed, start) / TIMELINE_COLUMNS;
    return share_of_time < LEAST_SHARE_OF_WORK && share_of_time < share_of_events;
}

static void lay_out_by_time(Arena *arena, Axis *axis) {
    const DeviceStudy *device = axis->holdings.device;
    Axis timed = *axis;
    timed.clock = clock_new(arena, device->recording, (Window){device->window.first, axis->last});
    double from = clock_at(&timed, device->window.first + 1);
    double to = clock_at(&timed, axis->last);
    if (to <= from) {
        return;
    }
    timed.by_time = true;
    timed.from = from - (to - from) * MARGIN;
    timed.to = to + (to - from) * MARGIN;
    if (!hides_the_work(&timed)) {
        *axis = timed;
    }
    axis->can_be_by_time = true;
    axis->clock_by_time = timed.clock;
}

Axis *axis_new(Arena *arena, const Holdings *holdings, bool time_wanted) {
    const DeviceStudy *device = holdings->device;
    Axis *axis = NEW(arena, Axis);
    axis->holdings = *holdings;
    axis->last = last_drawn(holdings);
    axis->hides_teardown = axis->last < study_last_event(device);
    axis->from = device->window.first;
    axis->to = (double)axis->last + 1;
    if (time_wanted && device->recording->device->has_times) {
        lay_out_by_time(arena, axis);
    }
    choose_samples(axis);
    return axis;
}

Series *timeline_bands(Arena *arena, const Axis *axis, const Bands *bands) {
    const Holdings *holdings = &axis->holdings;
    Series *series = NEW_ARRAY(arena, Series, bands->bands.count);
    Sampler sampler = axis_sampler(axis);
    for (size_t i = 0; i < holdings->count; i++) {
        Holding holding = holding_at(holdings, i);
        SampleRange alive = sampler_range(&sampler, holding.born, holding.freed);
        if (alive.first < alive.end) {
            int64_t *changes = series[band_of(bands, i)].bytes;
            changes[alive.first] += holding.size;
            if (alive.end < TIMELINE_COLUMNS) {
                changes[alive.end] -= holding.size;
            }
        }
    }
    for (size_t band = 0; band < bands->bands.count; band++) {
        for (size_t column = 1; column < TIMELINE_COLUMNS; column++) {
            series[band].bytes[column] += series[band].bytes[column - 1];
        }
    }
    return series;
}

Series *timeline_reserved(Arena *arena, const Axis *axis) {
    const DeviceStudy *device = axis->holdings.device;
    Series *series = NEW(arena, Series);
    for (size_t column = 0; column < TIMELINE_COLUMNS; column++) {
        Window moments = {column > 0 ? axis->latest[column - 1] : device->window.first,
                          axis->latest[column]};
        series->bytes[column] = staircase_highest(&device->run->placement.reserved, moments).bytes;
    }
    return series;
}

IndexVec timeline_stripes(Arena *arena, const Axis *axis, size_t limit) {
    const Holdings *holdings = &axis->holdings;
    Arena *scratch = arena_new(arena);
    int64_t *areas = NEW_ARRAY(scratch, int64_t, holdings->count);
    Sampler sampler = axis_sampler(axis);
    for (size_t i = 0; i < holdings->count; i++) {
        Holding holding = holding_at(holdings, i);
        SampleRange alive = sampler_range(&sampler, holding.born, holding.freed);
        areas[i] = holding.size * (int64_t)(alive.end - alive.first);
    }
    IndexVec stripes = rank_largest(arena, areas, holdings->count, limit);
    KeyedVec order = {0};
    for (size_t i = 0; i < stripes.count; i++) {
        /* Among those of one age, whichever is freed last goes lowest. */
        Holding holding = holding_at(holdings, stripes.items[i]);
        uint64_t key =
            (uint64_t)(holding.born + 1) << 32 | (uint32_t)((int64_t)NEVER - holding.freed);
        VEC_PUSH(scratch, &order, (Keyed){key, stripes.items[i]});
    }
    keyed_sort(scratch, &order);
    for (size_t i = 0; i < stripes.count; i++) {
        stripes.items[i] = order.items[i].index;
    }
    arena_free(scratch);
    return stripes;
}
