/* The last step of every load, whatever the format. */
#ifndef SNAPVIZ_LOAD_FINISH_H
#define SNAPVIZ_LOAD_FINISH_H

#include "model/snapshot.h"

/* Checks the bounds that snapshot.h promises and all later arithmetic relies on, whichever reader
 * made the model, and says what it can tell. It is read-only afterwards. */
void snapshot_finish(Snapshot *snapshot);

#endif
