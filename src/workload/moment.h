/* Time, counted in events. */
#ifndef SNAPVIZ_WORKLOAD_MOMENT_H
#define SNAPVIZ_WORKLOAD_MOMENT_H

#include "base/numbers.h"
#include "base/search.h"
#include "base/vec.h"

#include <stdbool.h>

/* Moment N is just after event N, and -1 is the start. The moment after the last event's is the
 * state that the file's segments describe. In a consistent file the two are the same. */
typedef int32_t Moment;

#define START ((Moment)-1)
#define NEVER ((Moment)INT32_MAX)

typedef VEC(Moment) MomentVec;

/* Some moments in a row, both ends included. Its events are those after `first`. */
typedef struct {
    Moment first;
    Moment last;
} Window;

static inline bool window_holds(Window window, Moment moment) {
    return window.first <= moment && moment <= window.last;
}

/* How many of the window's moments a lifetime covers. */
static inline int64_t window_overlap(Window window, Moment born, Moment ended) {
    return max_i64(min_i64(ended, window.last + 1) - max_i64(born, window.first), 0);
}

#endif
