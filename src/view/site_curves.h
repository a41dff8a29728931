/* What some of a comparison's sites hold over time, on each side. */
#ifndef SNAPVIZ_VIEW_SITE_CURVES_H
#define SNAPVIZ_VIEW_SITE_CURVES_H

#include "compare/comparison.h"
#include "view/timeline.h"

enum { MOST_SITE_CURVES = 100 };

/* A site goes under the after side's name, if it has one. */
const char *shared_site_name(const Comparison *comparison, const ComparedSide *side, SiteId site);
/* A series for each of the names, of which there are at most MOST_SITE_CURVES. */
const Series *site_curves(Arena *arena, const Comparison *comparison, const ComparedSide *side,
                          const Axis *axis, const Interner *names);

#endif
