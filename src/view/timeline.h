/* Holdings thinned to one sample for each column of a picture. A column shows its highest moment,
 * so no spike is ever lost. */
#ifndef SNAPVIZ_VIEW_TIMELINE_H
#define SNAPVIZ_VIEW_TIMELINE_H

#include "view/bands.h"
#include "view/clock.h"
#include "workload/sampler.h"

enum { TIMELINE_COLUMNS = 880 };

typedef struct {
    Holdings holdings;
    bool by_time;
    Clock clock;         /* it has no pauses unless `by_time` */
    bool can_be_by_time; /* for a page, whose reader may ask for it */
    Clock clock_by_time;
    double from; /* a position of the clock, or an event number */
    double to;
    Moment last;         /* that is drawn */
    bool hides_teardown; /* the run died, and the events after that are left out */
    Moment samples[TIMELINE_COLUMNS];
    Moment latest[TIMELINE_COLUMNS]; /* the last moment that reaches into each column */
} Axis;

/* The window must have events. Time is used if it is `wanted` and recorded. The axis of a run that
 * died ends at its OOM, since the teardown that follows can take far longer than the work did. It
 * counts events if most of the time went into loading the model. */
Axis *axis_new(Arena *arena, const Holdings *holdings, bool time_wanted);
/* Fractional columns. A time counts from the trace's first event. */
double axis_column_of_time(const Axis *axis, int64_t time);
double axis_column_of_moment(const Axis *axis, Moment moment);

typedef struct {
    int64_t bytes[TIMELINE_COLUMNS];
} Series;

/* One series for each band. */
Series *timeline_bands(Arena *arena, const Axis *axis, const Bands *bands);
/* The most that is reserved within each column. */
Series *timeline_reserved(Arena *arena, const Axis *axis);
/* The `limit` allocations that cover the most of the picture, oldest first. */
IndexVec timeline_stripes(Arena *arena, const Axis *axis, size_t limit);

static inline Sampler axis_sampler(const Axis *axis) {
    return (Sampler){axis->samples, TIMELINE_COLUMNS, 0};
}

#endif
