/* Which part of a training program a stack belongs to. */
#ifndef SNAPVIZ_PROGRAM_PHASES_H
#define SNAPVIZ_PROGRAM_PHASES_H

#include "program/attribution.h"

typedef enum {
    PHASE_OTHER,
    /* Each of these counts only when no frame shows a later one. */
    PHASE_SETUP,
    PHASE_MODEL_SETUP,
    PHASE_DATA,
    /* Of these, the innermost counts. */
    PHASE_FORWARD,
    PHASE_RECOMPUTE, /* a forward pass inside the backward pass */
    PHASE_BACKWARD,
    PHASE_OPTIMIZER,
    PHASE_ZERO_GRAD,
    PHASE_WORKSPACE, /* a math library's permanent scratch space */
    PHASE_CLOSURE,   /* user code that an optimizer calls back; hides the frames around it */
} Phase;

/* The Phase of each stack, by StackId. With Python-only stacks the backward pass has no frames, so
 * the empty stack then has that phase. That holds only for events of a trace that has stacks. */
uint8_t *phases_find(Arena *arena, const Attribution *attribution);

#endif
