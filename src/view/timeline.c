#include "view/timeline.h"

#include "base/ranking.h"

#include <math.h>

/* The states before the first event and after the last have no duration, so they are given this
 * share of the trace's. */
#define MARGIN 0.008

static double time_of(const History *history, Moment moment) {
    const Event *events = history->device->events.items;
    return (double)(events[history_event(history, moment)].time_us - events[0].time_us);
}

static double column_of(const Axis *axis, double x) {
    double column = (x - axis->from) / (axis->to - axis->from) * TIMELINE_COLUMNS;
    return fmin(fmax(column, 0), TIMELINE_COLUMNS);
}

double axis_column_of_time(const Axis *axis, int64_t time_us) {
    return column_of(axis, (double)(time_us - axis->history->device->events.items[0].time_us));
}

double axis_column_of_moment(const Axis *axis, Moment moment) {
    if (moment == axis->history->first) {
        return 0;
    }
    return column_of(axis, axis->by_time ? time_of(axis->history, moment) : moment);
}

/* The end state is drawn only where a damaged trace makes it differ from the last event's. */
static Moment last_drawn(const History *history) {
    Moment last_event = history_last_event(history);
    bool differs =
        history_allocated(history, history->last) != history_allocated(history, last_event);
    return differs ? history->last : last_event;
}

static void choose_samples(Axis *axis, Moment last) {
    const History *history = axis->history;
    Moment moment = history->first;
    double width = (axis->to - axis->from) / TIMELINE_COLUMNS;
    for (size_t column = 0; column < TIMELINE_COLUMNS; column++) {
        double end =
            column + 1 < TIMELINE_COLUMNS ? axis->from + width * (double)(column + 1) : INFINITY;
        /* The state carried in from the column before competes too. */
        Moment highest = moment;
        int64_t highest_bytes = history_allocated(history, moment);
        while (moment < last && (axis->by_time ? time_of(history, moment + 1) : moment + 1) < end) {
            moment++;
            if (history_allocated(history, moment) > highest_bytes) {
                highest = moment;
                highest_bytes = history_allocated(history, moment);
            }
        }
        axis->samples[column] = highest;
        axis->latest[column] = moment;
    }
}

Axis *axis_new(Arena *arena, const History *history, bool time_wanted) {
    Axis *axis = NEW(arena, Axis);
    Moment last = last_drawn(history);
    axis->history = history;
    axis->from = history->first;
    axis->to = (double)last + 1;
    if (time_wanted && history->has_times) {
        double from = time_of(history, history->first + 1);
        double to = time_of(history, last);
        if (to > from) {
            axis->by_time = true;
            axis->from = from - (to - from) * MARGIN;
            axis->to = to + (to - from) * MARGIN;
        }
    }
    choose_samples(axis, last);
    return axis;
}

Series *timeline_bands(Arena *arena, const Axis *axis, const Bands *bands) {
    const AllocationVec *allocations = &axis->history->allocations;
    Series *series = NEW_ARRAY(arena, Series, bands->bands.count);
    Sampler sampler = axis_sampler(axis);
    for (size_t i = 0; i < allocations->count; i++) {
        const Allocation *allocation = &allocations->items[i];
        SampleRange alive = sampler_range(&sampler, allocation->born, allocation->freed);
        if (alive.first < alive.end) {
            int64_t *changes = series[bands->of_allocation[i]].bytes;
            changes[alive.first] += allocation->size;
            if (alive.end < TIMELINE_COLUMNS) {
                changes[alive.end] -= allocation->size;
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
    const History *history = axis->history;
    Series *series = NEW(arena, Series);
    Moment from = history->first;
    size_t step = 0;
    for (size_t column = 0; column < TIMELINE_COLUMNS; column++) {
        int64_t most = history_reserved(history, from);
        for (; step < history->reserved.count &&
               history->reserved.items[step].moment <= axis->latest[column];
             step++) {
            if (history->reserved.items[step].moment > from) {
                most = max_i64(most, history->reserved.items[step].bytes);
            }
        }
        series->bytes[column] = most;
        from = axis->latest[column];
    }
    return series;
}

IndexVec timeline_stripes(Arena *arena, const Axis *axis, size_t limit) {
    const AllocationVec *allocations = &axis->history->allocations;
    Arena *scratch = arena_new(arena);
    int64_t *areas = NEW_ARRAY(scratch, int64_t, allocations->count);
    Sampler sampler = axis_sampler(axis);
    for (size_t i = 0; i < allocations->count; i++) {
        const Allocation *allocation = &allocations->items[i];
        SampleRange alive = sampler_range(&sampler, allocation->born, allocation->freed);
        areas[i] = allocation->size * (int64_t)(alive.end - alive.first);
    }
    IndexVec stripes = rank_largest(arena, areas, allocations->count, limit);
    KeyedVec order = {0};
    for (size_t i = 0; i < stripes.count; i++) {
        /* Among those of one age, whichever is freed last goes lowest. */
        const Allocation *allocation = &allocations->items[stripes.items[i]];
        uint64_t key =
            (uint64_t)(allocation->born + 1) << 32 | (uint32_t)((int64_t)NEVER - allocation->freed);
        VEC_PUSH(scratch, &order, (Keyed){key, stripes.items[i]});
    }
    keyed_sort(scratch, &order);
    for (size_t i = 0; i < stripes.count; i++) {
        stripes.items[i] = order.items[i].index;
    }
    arena_free(scratch);
    return stripes;
}
