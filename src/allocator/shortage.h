/* What a refused request shows about the device. */
#ifndef SNAPVIZ_ALLOCATOR_SHORTAGE_H
#define SNAPVIZ_ALLOCATOR_SHORTAGE_H

#include "allocator/simulator.h"

/* Drivers refuse their last few MiB. */
#define DRIVER_SLACK (32 * MIB)

/* The segment or pages that the request needed. `tail` is the free end of its expandable segment.
 */
int64_t bytes_needed(const Settings *settings, int64_t rounded, int64_t tail);
/* Whether the device would have had room, so that something else refused. */
bool is_at_limit(Shortage shortage, int64_t needed);

/* As much as explains each OOM and all that was reserved before it. Empty if there is no OOM. */
Limits limits_shown_by_ooms(Arena *arena, const Run *run, const Settings *settings);

#endif
