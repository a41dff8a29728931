/* Continues a draft with copies of events that it has already. */
#ifndef SNAPVIZ_PROGRAM_COMPLETION_COPYING_H
#define SNAPVIZ_PROGRAM_COMPLETION_COPYING_H

#include "program/completion/draft.h"

typedef struct {
    Draft *draft;
    KeyIds sources;
    IndexVec copies;      /* by the id of their source */
    double batch_factor;  /* for the sizes that follow the batch */
    double weight_factor; /* for those that follow the weights */
    ModuleId module;      /* if not 0, the module of the copies is counted from this one, */
    ModuleId twin;        /* as that of their sources is from this one */
    ModuleId module_count;
    bool is_next_round;
    KeyIds stacks;          /* of the sources, in a next round */
    IndexVec latest_source; /* by the id of its stack */
} Copying;

Copying copying_new(Arena *scratch, Draft *draft);

/* Takes the requests of `begun` for copies of those in `example` that the same lines made, in
 * order, and sets the batch factor by their sizes. Returns the last moment of the example that has
 * its like. */
Moment align_with_example(Copying *copying, RequestRange begun, RequestRange example);

/* NO_INDEX for what is made only once, such as a workspace. */
uint32_t copy_request(Copying *copying, uint32_t source);
/* NO_INDEX if it has none. */
uint32_t copy_of_request(const Copying *copying, uint32_t source);
/* Repeats the births and frees of some moments, within the last visit. */
void copy_moments(Copying *copying, Window moments);
/* The same with their visits and passes, as the next round of a loop: what a variable still holds
 * of the sources goes once it has a successor. The first visit is open already. */
void copy_round(Copying *copying, uint32_t first_visit, Window moments, bool begins_step);

#endif
