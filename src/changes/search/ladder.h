/* The changes that a plan may choose from, and the sizes of batch that it may try. */
#ifndef SNAPVIZ_CHANGES_SEARCH_LADDER_H
#define SNAPVIZ_CHANGES_SEARCH_LADDER_H

#include "changes/search/plan.h"

typedef struct {
    Arena *arena;
    const Account *account;
    Moment moment; /* that changes are described for */
} Bench;

typedef struct {
    Advice advice;
    const Edit *edit; /* NULL for one that does nothing here, or must not be offered */
} Candidate;

Candidate candidate_of(Bench bench, Change change);

/* Ever smaller batches, of which rung 0 is the recorded one. A zeroed ladder has no other. */
typedef struct {
    Bench bench;
    ChangeKind kind;
    VEC(double) divisors; /* by rung, from 1 */
    Candidate *rungs;     /* each is made when it is first needed */
} Ladder;

/* `kind` is one of those that take a batch's factor or count. */
Ladder ladder_new(Bench bench, ChangeKind kind);
/* NULL for rung 0. */
const Candidate *ladder_rung(Ladder *ladder, size_t rung);
double ladder_halvings(const Ladder *ladder, size_t rung);

static inline size_t ladder_top(const Ladder *ladder) {
    return ladder->divisors.count;
}

#endif
