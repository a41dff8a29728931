/* What each request is for: as the profiler recorded it, or inferred from the account of the
 * program. */
#ifndef SNAPVIZ_PROGRAM_TENSORS_CATEGORIES_H
#define SNAPVIZ_PROGRAM_TENSORS_CATEGORIES_H

#include "program/stacks/user_categories.h"
#include "program/tensors/tensors.h"

void categorise(Arena *arena, const Account *account);
/* The categories, but for the stacks that user_categories_match() gave to the user's own. */
const uint8_t *with_user_categories(Arena *arena, const Run *run, const uint8_t *categories,
                                    const UserCategories *user, const uint8_t *user_of_stack);
/* Every category, in order, with the bytes that it has allocated at a moment. */
NamedBytesVec category_totals(Arena *arena, const Run *run, const uint8_t *categories,
                              const UserCategories *user, Moment moment);

#endif
