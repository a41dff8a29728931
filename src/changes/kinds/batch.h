/* Which requests grow with the batch. */
#ifndef SNAPVIZ_CHANGES_KINDS_BATCH_H
#define SNAPVIZ_CHANGES_KINDS_BATCH_H

#include "changes/kinds/change.h"

/* A flag for each request. */
bool *requests_that_follow_batch(Arena *arena, const Account *account);

#endif
