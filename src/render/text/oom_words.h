/* Explains an out-of-memory event. */
#ifndef SNAPVIZ_RENDER_TEXT_OOM_WORDS_H
#define SNAPVIZ_RENDER_TEXT_OOM_WORDS_H

#include "findings/study.h"

Statement incident_statement(Arena *arena, const DeviceStudy *device, const Incident *incident);

#endif
