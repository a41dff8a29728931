/* Time as the timeline lays it out. A long stretch with no events, such as a compilation, would
 * squeeze the rest of the run into a sliver, so it becomes a pause of a small, fixed width.
 * src/web/model/clock.js does the same with the pauses that are found here. */
#ifndef SNAPVIZ_VIEW_CLOCK_H
#define SNAPVIZ_VIEW_CLOCK_H

#include "replay/recording.h"

/* Times are microseconds since the trace's first event. */
typedef struct {
    int64_t from;
    int64_t to;
    Moment moment; /* the state that lasts through it */
} Pause;

typedef struct {
    VEC(Pause) pauses; /* in order */
    int64_t pause_width;
} Clock;

/* The recording must have times, and the window events. */
Clock clock_new(Arena *arena, const Recording *recording, Window window);
/* Where a time lies on the axis. Up to the first pause that is the time itself. */
double clock_position(const Clock *clock, int64_t time);

/* 0 in a recording without times. */
static inline int64_t time_of_event(const Recording *recording, Moment event) {
    if (!recording->device->has_times) {
        return 0;
    }
    return recorded_event(recording, event).time_us - recorded_event(recording, 0).time_us;
}

#endif
