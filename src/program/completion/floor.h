/* What a training step holds whatever the batch. */
#ifndef SNAPVIZ_PROGRAM_COMPLETION_FLOOR_H
#define SNAPVIZ_PROGRAM_COMPLETION_FLOOR_H

#include "program/completion/completion.h"

typedef struct {
    int64_t total; /* UNKNOWN where nothing trains, or a part of it cannot be told */
    int64_t weights;
    int64_t gradients;
    int64_t state;
} Floor;

/* `completion` may be NULL. */
Floor floor_of(const Account *recorded, const Completion *completion);

#endif
