#include "workload/staircase.h"

void staircase_set(Arena *arena, Staircase *staircase, Moment moment, int64_t bytes) {
    if (staircase->count > 0 && VEC_LAST(staircase).moment == moment) {
        VEC_LAST(staircase).bytes = bytes;
    } else if (staircase->count == 0 || VEC_LAST(staircase).bytes != bytes) {
        VEC_PUSH(arena, staircase, (Level){moment, bytes});
    }
}

static size_t step_at(const Staircase *staircase, Moment moment) {
    size_t low = 0;
    size_t high = staircase->count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (staircase->items[middle].moment <= moment) {
            low = middle;
        } else {
            high = middle;
        }
    }
    return low;
}

int64_t staircase_at(const Staircase *staircase, Moment moment) {
    return staircase->items[step_at(staircase, moment)].bytes;
}

Level staircase_highest(const Staircase *staircase, Window window) {
    size_t step = step_at(staircase, window.first);
    Level highest = {window.first, staircase->items[step].bytes};
    while (++step < staircase->count && staircase->items[step].moment <= window.last) {
        if (staircase->items[step].bytes > highest.bytes) {
            highest = staircase->items[step];
        }
    }
    return highest;
}
