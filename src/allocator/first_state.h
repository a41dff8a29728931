/* Gives a cache the segments and blocks that were there when a recording began. */
#ifndef SNAPVIZ_ALLOCATOR_FIRST_STATE_H
#define SNAPVIZ_ALLOCATOR_FIRST_STATE_H

#include "allocator/cache.h"
#include "workload/run.h"

/* Sets `pieces` for each older request that it could place. `workload` may be an edit of the
 * recorded one. */
void first_state_restore(Cache *cache, const Run *recorded, const Workload *workload,
                         PieceId *pieces);

#endif
