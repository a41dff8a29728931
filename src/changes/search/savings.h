/* What each change would save. The whole run is evaluated again for each, since the peak moves. */
#ifndef SNAPVIZ_CHANGES_SEARCH_SAVINGS_H
#define SNAPVIZ_CHANGES_SEARCH_SAVINGS_H

#include "changes/kinds/change.h"

/* A change as it bears on one recording. */
typedef struct {
    Change change;
    ChangeClues clues;
    Site site;           /* the line to change; its text is NULL if there is none */
    Site holder;         /* the site of most of the blocks that it takes away */
    int64_t bytes;       /* that it takes away at the moment of interest */
    bool spares_request; /* a request that failed would be smaller, or not be made */
} Advice;

typedef struct {
    Advice advice;
    int64_t peak_after;
} ChangeSaving;

typedef struct {
    VEC(ChangeSaving) each;  /* those that save 1% or more, lowest peak first */
    int64_t peak_after_free; /* with all the free ones; UNKNOWN if there are fewer than two */
} Savings;

/* Applies a change to an empty edit, and describes it by what it takes away at `moment`. */
Advice advice_from(Edit *edit, const Account *account, Change change, Moment moment);
Savings savings_find(Arena *arena, const Account *account, Window window, int jobs);

#endif
