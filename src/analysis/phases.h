/* Which part of a training program a stack belongs to. */
#ifndef SNAPVIZ_ANALYSIS_PHASES_H
#define SNAPVIZ_ANALYSIS_PHASES_H

#include "analysis/attribution.h"

typedef enum {
    PHASE_OTHER,
    /* These count only when no frame shows one of the later ones. */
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

typedef struct {
    uint8_t *of_stack; /* a Phase, by StackId */
    /* By StackId: the outermost `forward` of the user's, or 0. All the layers of one pass share it,
     * which tells a loop over layers from a loop over steps. */
    FrameId *model_call;
} Phases;

Phases phases_find(Arena *arena, const Attribution *attribution);

#endif
