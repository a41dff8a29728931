/* Finds the steps of a training or inference loop. */
#ifndef SNAPVIZ_ANALYSIS_STEPS_H
#define SNAPVIZ_ANALYSIS_STEPS_H

#include "analysis/phases.h"
#include "analysis/ranges.h"

/* Fewer steps cannot tell growth from warm-up. */
enum { FEWEST_STEPS = 4 };

typedef VEC(Moment) MomentVec;

/* One moment for each step, at the same point in each, in order. Empty if there are too few. */
MomentVec steps_find(Arena *arena, const History *history, const uint8_t *phases,
                     const Ranges *ranges);

#endif
