/* Memory that no tensor of the program's is using. */
#ifndef SNAPVIZ_FINDINGS_IDLE_MEMORY_H
#define SNAPVIZ_FINDINGS_IDLE_MEMORY_H

#include "findings/study.h"

/* Adds what waits for other streams, lies idle in the cache, or serves as workspaces. */
void find_idle_memory(Arena *arena, const DeviceStudy *device, FindingVec *findings);

#endif
