/* The allocated peak that the step of an OOM was heading for. */
#ifndef SNAPVIZ_FINDINGS_PROJECTION_H
#define SNAPVIZ_FINDINGS_PROJECTION_H

#include "changes/kinds/change.h"

typedef enum {
    PROJECTED_NOT,
    PROJECTED_FROM_EARLIER_STEP,
    PROJECTED_FROM_LAYERS,      /* those that the first forward pass had yet to run */
    PROJECTED_FROM_GRADIENTS,   /* those that the first backward pass had yet to make */
    PROJECTED_FROM_STATE,       /* what the optimizer's first step had yet to make */
    PROJECTED_FROM_TEMPORARIES, /* likewise, once its state is whole */
} ProjectionBasis;

typedef struct {
    ProjectionBasis basis;
    int64_t needed; /* UNKNOWN if it is not projected; a lower bound unless from an earlier step */
    int64_t layers_done; /* 0 if none are known */
    int64_t layers;      /* likewise */
} Projection;

Projection project_step(Arena *arena, const Account *account, size_t failure);

#endif
