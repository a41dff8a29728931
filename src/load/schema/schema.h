/* Gives the records of a file their places in the snapshot, starting from the root value. */
#ifndef SNAPVIZ_LOAD_SCHEMA_SCHEMA_H
#define SNAPVIZ_LOAD_SCHEMA_SCHEMA_H

#include "load/schema/store.h"

void schema_read_snapshot(Store *store, Value root);

#endif
