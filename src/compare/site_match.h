/* Recognises the sites of one run in another, though the code has moved to another folder and its
 * lines have shifted. */
#ifndef SNAPVIZ_COMPARE_SITE_MATCH_H
#define SNAPVIZ_COMPARE_SITE_MATCH_H

#include "model/summary.h"

typedef struct {
    Site site;
    int64_t bytes;        /* what is being compared; may be 0 */
    int64_t typical_size; /* of its blocks */
    const char *callee;   /* "" when unknown */
} SiteClues;

typedef VEC(SiteClues) SiteCluesVec;

typedef struct {
    Site site; /* the after side's, where there is one */
    int64_t before;
    int64_t after;
} SiteChange;

typedef VEC(SiteChange) SiteChangeVec;

/* For each site before, the index of the same site after, or NO_INDEX. */
uint32_t *sites_match(Arena *arena, const SiteCluesVec *before, const SiteCluesVec *after);
/* Largest absolute change first. Sites with no bytes on either side are left out. */
SiteChangeVec site_changes(Arena *arena, const SiteCluesVec *before, const SiteCluesVec *after,
                           const uint32_t *matches);
/* The same from two summaries' sites, which offer fewer clues. */
SiteChangeVec site_changes_between(Arena *arena, const SiteTotalVec *before,
                                   const SiteTotalVec *after);
/* "a.py:1:f (+2 GiB) and ...": the few largest changes in one direction, +1 or -1; "" if none. */
const char *top_changes_phrase(Arena *arena, const SiteChangeVec *changes, int direction);

#endif
