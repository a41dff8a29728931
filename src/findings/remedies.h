/* Tries each change and setting against a recording's OOMs. One replay answers for all of them. */
#ifndef SNAPVIZ_FINDINGS_REMEDIES_H
#define SNAPVIZ_FINDINGS_REMEDIES_H

#include "changes/search/plan.h"

typedef struct {
    Replayer replayer;
    const Room *rooms_as_recorded; /* UNKNOWN throughout if the replay fails where the run did */
    PlanVec trials;                /* of one change or setting each */
    TextVec names;                 /* of those */
} Remedies;

typedef VEC(const Plan *) TrialVec;

/* Changes are described by what they take away at `moment`. */
Remedies *remedies_try(Arena *arena, const Account *account, Moment moment, int jobs);
/* Memory that is kept by mistake is the cause, and comes before whatever only makes up for it. */
bool is_cause(const Plan *trial, int64_t request_size);
/* Those that get past a failed request, best first. */
TrialVec remedies_for(Arena *arena, const Remedies *remedies, size_t failure);

#endif
