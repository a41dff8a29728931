/* Reads what `snapviz record` adds to a snapshot. docs/record.md describes it. */
#ifndef SNAPVIZ_LOAD_SCHEMA_RECORDER_KEY_H
#define SNAPVIZ_LOAD_SCHEMA_RECORDER_KEY_H

#include "load/schema/store.h"

/* Call it once the devices are in place. A key never changes its meaning, so every version is read
 * alike. Whatever is missing or of another shape stays unknown: the snapshot is whole without it.
 */
void recorder_key_read(Store *store, Value added, Snapshot *snapshot);

#endif
