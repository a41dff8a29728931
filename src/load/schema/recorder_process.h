/* Reads what the recorder's key says of the process: its environment, and how it ended. */
#ifndef SNAPVIZ_LOAD_SCHEMA_RECORDER_PROCESS_H
#define SNAPVIZ_LOAD_SCHEMA_RECORDER_PROCESS_H

#include "load/schema/store.h"

/* Call it once the snapshot's own settings and the version of PyTorch are in place. */
void recorder_process_read(const Store *store, Value added, Snapshot *snapshot);

#endif
