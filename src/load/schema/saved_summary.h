/* Reads back what `summary --format json` wrote. Every release must read every earlier schema, so
 * a key added after schema 1 is always optional. */
#ifndef SNAPVIZ_LOAD_SCHEMA_SAVED_SUMMARY_H
#define SNAPVIZ_LOAD_SCHEMA_SAVED_SUMMARY_H

#include "load/schema/store.h"
#include "model/summary.h"

/* The result lives in the store's lasting arena. */
InputSummaryVec saved_summary_read(Store *store, Value schema, Value inputs);

#endif
