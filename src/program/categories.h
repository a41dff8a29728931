/* What each allocation is for: as the profiler recorded it, or inferred from the phase that made it
 * and from how it ends. */
#ifndef SNAPVIZ_PROGRAM_CATEGORIES_H
#define SNAPVIZ_PROGRAM_CATEGORIES_H

#include "program/phases.h"
#include "program/user_categories.h"
#include "replay/recording.h"

bool categories_are_inferred(const Snapshot *snapshot);
/* A category for each allocation. `user_of_stack` comes from user_categories_match(). */
uint8_t *categorise(Arena *arena, const Recording *recording, const uint8_t *phases,
                    const uint8_t *user_of_stack);
/* Every category, in order, with the bytes that it has allocated at a moment. */
NamedBytesVec category_totals(Arena *arena, const Run *run, const uint8_t *categories,
                              const UserCategories *user, Moment moment);

#endif
