/* The evidence of an OOM: who held the memory, what was needed, and why the free bytes did not do.
 */
#ifndef SNAPVIZ_RENDER_TEXT_OOM_STATE_WORDS_H
#define SNAPVIZ_RENDER_TEXT_OOM_STATE_WORDS_H

#include "findings/study.h"

typedef struct {
    Arena *arena;
    const DeviceStudy *device;
    const Incident *incident;
    const Oom *oom;
    Statement statement;
} OomWriter;

void describe_oom_state(OomWriter *writer);

#endif
