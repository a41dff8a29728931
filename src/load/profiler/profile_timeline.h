/* Reads both JSON forms of the profiler's export_memory_timeline into device 0. */
#ifndef SNAPVIZ_LOAD_PROFILER_PROFILE_TIMELINE_H
#define SNAPVIZ_LOAD_PROFILER_PROFILE_TIMELINE_H

#include "load/json/json_splitter.h"

/* `json` is at the root array, whose first item is an array too. */
void profile_timeline_read(Json *json, Snapshot *snapshot);

#endif
