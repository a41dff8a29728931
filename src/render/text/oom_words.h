/* Explains an out-of-memory event. */
#ifndef SNAPVIZ_RENDER_TEXT_OOM_WORDS_H
#define SNAPVIZ_RENDER_TEXT_OOM_WORDS_H

#include "findings/study.h"

Statement incident_statement(Arena *arena, const DeviceStudy *device, const Incident *incident);
/* Who made a request: its site, or for one with no stack "the backward pass of step 8". */
const char *requester_phrase(Arena *arena, const DeviceStudy *device, Site site, Moment moment);
/* "the forward pass of step 2", or NULL where the program's account has nothing on the moment. */
const char *stage_phrase(Arena *arena, const DeviceStudy *device, Moment moment);

#endif
