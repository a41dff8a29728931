/* Reads the [memory] and [OutOfMemory] events of a profiler's Chrome trace. */
#ifndef SNAPVIZ_LOAD_PROFILER_CHROME_TRACE_H
#define SNAPVIZ_LOAD_PROFILER_CHROME_TRACE_H

#include "load/json/json_splitter.h"

typedef struct ChromeTrace ChromeTrace;

/* `json` is at the array of events. */
ChromeTrace *chrome_trace_read(Json *json, Snapshot *snapshot);
/* Fills the snapshot. It is a separate step because the base time may follow the events. */
void chrome_trace_finish(ChromeTrace *trace, int64_t base_time_ns);

#endif
