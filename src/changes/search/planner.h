/* Searches for the cheapest changes and settings with which a whole run fits a capacity. */
#ifndef SNAPVIZ_CHANGES_SEARCH_PLANNER_H
#define SNAPVIZ_CHANGES_SEARCH_PLANNER_H

#include "changes/search/plan.h"
#include "program/completion/floor.h"

typedef struct {
    const Account *account;       /* the completion's, if there is one */
    const Completion *completion; /* NULL for a run that came to its end */
    const Replayer *replayer;
    int64_t capacity;
    int64_t floor;      /* may be UNKNOWN */
    ChangeVec asked;    /* these are made in any case */
    SettingOption base; /* the settings to start from; its key is NULL */
    bool must_fix_leak;
} PlanRequest;

/* NULL if nothing fits, or if nothing needs changing. On a completion that is only a lower bound,
 * the plan is the least that it takes, and whether it fits is unknown. */
const Plan *find_plan(Arena *arena, const PlanRequest *request);

#endif
