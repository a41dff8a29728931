/* The last step of every load, whatever the format. */
#ifndef SNAPVIZ_LOAD_FINISH_H
#define SNAPVIZ_LOAD_FINISH_H

#include "model/snapshot.h"

/* Checks the model, and says what it can tell. It is read-only afterwards. */
void snapshot_finish(Snapshot *snapshot);

#endif
