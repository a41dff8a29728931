/* The allocated peak of an edited workload, without placing it anew. A peak comes at a birth, so
 * only births and the window's ends are looked at, and an edit costs one pass over the requests. */
#ifndef SNAPVIZ_CHANGES_EDIT_EVALUATOR_H
#define SNAPVIZ_CHANGES_EDIT_EVALUATOR_H

#include "changes/edit/edit.h"
#include "workload/sampler.h"

/* It never changes, so threads can share one. */
typedef struct {
    const Run *run;
    Window window;
    /* The number of looks before a moment is the sum of its group's entry and its own. */
    uint32_t *looks_before_group;
    uint8_t *looks_within_group;
    size_t look_count;
} Evaluator;

Evaluator evaluator_new(Arena *arena, const Run *run, Window window);
int64_t evaluate(const Evaluator *evaluator, const Edit *edit);
/* From each of some moments up to the next: the most at a look, or 0. The first is the window's. */
void evaluate_stretches(const Evaluator *evaluator, const Edit *edit, Sampler moments,
                        int64_t *highest);
/* The first moment from this one on whose total the evaluator looks at, or NEVER. */
Moment evaluator_next_look(const Evaluator *evaluator, Moment moment);

#endif
