/* What each change would save. The whole run is evaluated again for each, since the peak moves. */
#ifndef SNAPVIZ_CHANGES_SEARCH_SAVINGS_H
#define SNAPVIZ_CHANGES_SEARCH_SAVINGS_H

#include "changes/search/plan.h"

typedef struct {
    PlanVec each;  /* one change each: those that save 1% or more, lowest peak first */
    Plan all_free; /* its peak is UNKNOWN if fewer than two of them are free */
    Plan pair; /* two that save next to nothing alone, since two peaks nearly tie; it may have no
                  changes */
} Savings;

Savings savings_find(Arena *arena, const Account *account, Window window, int jobs);
/* NULL if that change is not among them. */
const Plan *saving_of_kind(const Savings *savings, ChangeKind kind);

#endif
