/* A figure that changes now and then, such as the reserved bytes. */
#ifndef SNAPVIZ_WORKLOAD_STAIRCASE_H
#define SNAPVIZ_WORKLOAD_STAIRCASE_H

#include "workload/moment.h"

typedef struct {
    Moment moment;
    int64_t bytes;
} Level;

typedef VEC(Level) Staircase;

/* Moments must come in order, starting with START. */
void staircase_set(Arena *arena, Staircase *staircase, Moment moment, int64_t bytes);
int64_t staircase_at(const Staircase *staircase, Moment moment);
/* The first moment of the window at which it is highest. */
Level staircase_highest(const Staircase *staircase, Window window);

#endif
