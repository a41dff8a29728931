/* Tries each change and setting against a recording's OOMs. One replay answers for all of them. */
#ifndef SNAPVIZ_CHANGES_SEARCH_REMEDIES_H
#define SNAPVIZ_CHANGES_SEARCH_REMEDIES_H

#include "changes/search/planner.h"

typedef struct {
    Replayer replayer;
    const Room *rooms_as_recorded; /* UNKNOWN throughout if the replay fails where the run did */
    PlanVec trials;                /* of one change or setting each */
    size_t fatal;                  /* the failed request that the trials' `fits` is about */
    TextVec names;                 /* of those */
} Remedies;

typedef VEC(const Plan *) TrialVec;

/* Changes are described by what they take away at `moment`. If the run died there, `completion` is
 * the rest of it, and a remedy has to leave that within `capacity`; else it is NULL. */
Remedies *remedies_try(Arena *arena, const Account *account, Moment moment,
                       const Completion *completion, int64_t capacity, int jobs);
/* Memory that is kept by mistake is the cause, and comes before whatever only makes up for it. */
bool is_cause(const Plan *trial, int64_t request_size);
/* Those that get past a failed request, best first. */
TrialVec remedies_for(Arena *arena, const Remedies *remedies, size_t failure);

#endif
