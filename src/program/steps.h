/* Finds the steps of a training or inference loop. */
#ifndef SNAPVIZ_PROGRAM_STEPS_H
#define SNAPVIZ_PROGRAM_STEPS_H

#include "program/phases.h"
#include "program/ranges.h"

/* Fewer steps cannot tell growth from warm-up. */
enum { FEWEST_STEPS = 4 };

/* One moment for each step, at the same point in each, in order. Empty if there are too few. */
MomentVec steps_find(Arena *arena, const Recording *recording, Window window, const uint8_t *phases,
                     const Ranges *ranges);

#endif
