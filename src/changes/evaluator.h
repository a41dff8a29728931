/* The allocated peak of an edited workload, without placing it anew. A peak comes at a birth, so
 * only the changes from one birth to the next are kept, and an edit costs one sweep over those. */
#ifndef SNAPVIZ_CHANGES_EVALUATOR_H
#define SNAPVIZ_CHANGES_EVALUATOR_H

#include "changes/edit.h"
#include "workload/sampler.h"

typedef struct {
    const Run *run;
    Window window;
    int64_t *steps;       /* by request: the recorded change since the birth before */
    uint32_t *first_born; /* for every few moments: the first request born after */
    int64_t at_start;     /* allocated at the window's first moment */
} Evaluator;

Evaluator evaluator_new(Arena *arena, const Run *run, Window window);
Level evaluate(Evaluator *evaluator, const Edit *edit);
/* From each of some moments up to the next: the most at a birth, or 0. The first is the window's.
 * `room` has a zero for each request and one more, and is left so. */
void evaluate_stretches(const Evaluator *evaluator, const Edit *edit, Sampler moments,
                        int64_t *room, int64_t *highest);
/* The first moment from this one on whose total the evaluator looks at, or NEVER. */
Moment evaluator_next_look(const Evaluator *evaluator, Moment moment);

#endif
