/* The allocated peak of an edited workload, without placing it anew. A peak comes at a birth, so
 * only the changes from one birth to the next are kept, and an edit costs one sweep over those. */
#ifndef SNAPVIZ_CHANGES_EVALUATOR_H
#define SNAPVIZ_CHANGES_EVALUATOR_H

#include "changes/edit.h"

typedef struct {
    const Run *run;
    Window window;
    int64_t *steps;       /* by request: the recorded change since the birth before */
    uint32_t *first_born; /* for every few moments: the first request born after */
    int64_t at_start;     /* allocated at the window's first moment */
} Evaluator;

Evaluator evaluator_new(Arena *arena, const Run *run, Window window);
Level evaluate(Evaluator *evaluator, const Edit *edit);

#endif
