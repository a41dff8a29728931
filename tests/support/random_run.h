/* A random run of a plain, slow caching allocator, which notes the true state after each event.
 * It shares no code with the replay that it is there to check. */
#ifndef SNAPVIZ_TESTS_RANDOM_RUN_H
#define SNAPVIZ_TESTS_RANDOM_RUN_H

#include "model/summary.h"

typedef struct {
    Measures measures;
    int64_t largest_hole;
} TrueState;

typedef struct {
    Snapshot *snapshot;
    VEC(TrueState) states; /* by event */
} RandomRun;

/* It has three streams, delayed frees, empty_cache() calls and OOM events. */
RandomRun random_run(Arena *arena, uint64_t seed, bool expandable, int operations);

#endif
