/* Makes a snapshot of a value, by giving each of its dicts a place. */
#ifndef SNAPVIZ_LOAD_SCHEMA_SCHEMA_H
#define SNAPVIZ_LOAD_SCHEMA_SCHEMA_H

#include "load/schema/store.h"

typedef struct Schema Schema;

/* The document must have been read to its end. */
Schema *schema_new(Store *store);
/* `root` is a dict with "segments", or a bare list of segments. */
void schema_read_snapshot(Schema *schema, Value root, Snapshot *snapshot);
/* Completes all the snapshots. The store's entries are theirs now, and cannot be read as values. */
void schema_finish(Schema *schema);

#endif
