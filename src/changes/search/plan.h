/* Some changes and perhaps a setting, with what comes of them. A saving, a remedy, a curve on the
 * page and an answer of `what-if` are each a plan. */
#ifndef SNAPVIZ_CHANGES_SEARCH_PLAN_H
#define SNAPVIZ_CHANGES_SEARCH_PLAN_H

#include "changes/kinds/change.h"
#include "changes/search/setting_options.h"

/* A change as it bears on one recording. */
typedef struct {
    Change change;
    ChangeClues clues;
    Site site;           /* the line to change; its text is NULL if there is none */
    Site holder;         /* the site of most of the blocks that it takes away */
    int64_t bytes;       /* that it takes away at the moment of interest */
    bool spares_request; /* a request that failed then would be smaller, or not be made */
    bool has_effect;
} Advice;

typedef struct {
    VEC(Advice) changes;
    SettingOption setting; /* its key is NULL where the settings stay as recorded */
    int64_t peak;          /* allocated */
    Answer fits;
    size_t asked;      /* how many of the changes, from the first on, the user gave */
    const Room *rooms; /* by failed request; NULL unless it has been through the simulator */
} Plan;

typedef VEC(Plan) PlanVec;

/* Describes a change by what it takes away at `moment`, adds it to the plan, and returns its edit,
 * which lives in `scratch`. */
Edit *plan_add(Arena *arena, Arena *scratch, Plan *plan, const Account *account, Change change,
               Moment moment);
/* The edit of all its changes together. */
Edit *plan_edit(Arena *arena, const Plan *plan, const Account *account);
/* NULL if it has none of that kind. */
const Advice *plan_change(const Plan *plan, ChangeKind kind);
/* These give the worst among its parts. */
Basis plan_basis(const Plan *plan);
Price plan_price(const Plan *plan);

#endif
