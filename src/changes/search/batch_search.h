/* How large a batch gets through. */
#ifndef SNAPVIZ_CHANGES_SEARCH_BATCH_SEARCH_H
#define SNAPVIZ_CHANGES_SEARCH_BATCH_SEARCH_H

#include "changes/edit/replayer.h"
#include "changes/kinds/change.h"

#define LARGEST_BATCH_TRIED 64.0

/* A factor of the recorded batch, to about 1%, with the scenario's settings and limits and the
 * edit's other changes. 0 if even a tiny one fails, and negative if nothing follows the batch. */
double largest_batch_factor(Arena *arena, const Account *account, const Replayer *replayer,
                            Scenario scenario, const Edit *edit);

#endif
