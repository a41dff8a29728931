/* Recognises the sites of one run in another, though the code has moved or been renamed and its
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

/* A file that was recognised by its contents, as each side's sites spell it. */
typedef struct {
    const char *before;
    const char *after;
} Rename;

typedef struct {
    uint32_t *sites; /* for each site before, the index of the same site after, or NO_INDEX */
    VEC(Rename) renames;
} Matches;

Matches sites_match(Arena *arena, const SiteCluesVec *before, const SiteCluesVec *after);
/* Largest absolute change first. Sites with no bytes on either side are left out. */
SiteChangeVec site_changes(Arena *arena, const SiteCluesVec *before, const SiteCluesVec *after,
                           const uint32_t *matches);
/* The same from two summaries' sites, which offer fewer clues. */
SiteChangeVec site_changes_between(Arena *arena, const SiteTotalVec *before,
                                   const SiteTotalVec *after);
/* The few largest changes in one direction, +1 or -1, each with the change for its bytes. */
SiteTotalVec leading_changes(Arena *arena, const SiteChangeVec *changes, int direction);

#endif
