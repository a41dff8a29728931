/* The top of a page about many devices: which one stands out, a bar for each, and a table. */
#ifndef SNAPVIZ_RENDER_PAGE_OVERVIEW_H
#define SNAPVIZ_RENDER_PAGE_OVERVIEW_H

#include "compare/fleet.h"
#include "render/write/out.h"

/* The member that the overview's finding is about, or else the worst. */
const Member *overview_subject(Arena *arena, const Fleet *fleet);
/* `detailed` is the number of members that have every view. */
void overview_write(Out *out, const Fleet *fleet, size_t detailed);

#endif
