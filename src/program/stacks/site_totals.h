/* Adds up bytes and blocks by site. */
#ifndef SNAPVIZ_PROGRAM_STACKS_SITE_TOTALS_H
#define SNAPVIZ_PROGRAM_STACKS_SITE_TOTALS_H

#include "program/stacks/attribution.h"
#include "replay/recording.h"

typedef struct {
    Arena *arena;
    const Attribution *attribution;
    KeyIds ids;
    SiteTotalVec totals;
} SiteTally;

SiteTally site_tally_new(Arena *arena, const Attribution *attribution);
/* Returns the position of the site's total, until the tally is finished. */
uint32_t site_tally_add(SiteTally *tally, SiteId site, int64_t bytes);
/* Largest first. */
SiteTotalVec site_tally_finish(SiteTally *tally);

/* What each site has allocated at a moment, largest first, with what helps to recognise it. */
SiteTotalVec site_totals(Arena *arena, const Attribution *attribution, const Recording *recording,
                         Moment moment);

#endif
