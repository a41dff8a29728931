/* The starts and ends of lifetimes, as keys for keyed_sort(). At one moment the ends come first, so
 * that no total on the way is above the true one. */
#ifndef SNAPVIZ_WORKLOAD_EDGES_H
#define SNAPVIZ_WORKLOAD_EDGES_H

#include "base/ranking.h"
#include "replay/history.h"

static inline Keyed closing_change(Moment moment, uint32_t index) {
    return (Keyed){(uint64_t)(moment + 1) * 2, index};
}

static inline Keyed opening_change(Moment moment, uint32_t index) {
    return (Keyed){(uint64_t)(moment + 1) * 2 + 1, index};
}

static inline Moment change_moment(Keyed change) {
    return (Moment)(change.key / 2) - 1;
}

static inline bool change_opens(Keyed change) {
    return change.key % 2 == 1;
}

#endif
