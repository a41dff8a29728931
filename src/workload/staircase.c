#include "workload/staircase.h"

void staircase_set(Arena *arena, Staircase *staircase, Moment moment, int64_t bytes) {
    if (staircase->count > 0 && VEC_LAST(staircase).moment == moment) {
        VEC_LAST(staircase).bytes = bytes;
    } else if (staircase->count == 0 || VEC_LAST(staircase).bytes != bytes) {
        VEC_PUSH(arena, staircase, (Level){moment, bytes});
    }
}

static size_t step_at(const Staircase *staircase, Moment moment) {
    size_t begun = COUNT_UP_TO(staircase, moment, moment);
    return begun > 0 ? begun - 1 : 0;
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
