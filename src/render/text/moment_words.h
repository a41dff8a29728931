/* Says where in a program a moment lies, who asked for memory then, and what held it. */
#ifndef SNAPVIZ_RENDER_TEXT_MOMENT_WORDS_H
#define SNAPVIZ_RENDER_TEXT_MOMENT_WORDS_H

#include "findings/study.h"

/* " in events 100 to 300" where only part of the recording was studied; else "". */
const char *window_clause(Arena *arena, const DeviceSummary *summary);
/* "the forward pass of step 2" or "the evaluation". NULL where the program's account
 * has nothing on the moment. */
const char *stage_phrase(Arena *arena, const DeviceStudy *device, Moment moment);
/* " in the forward pass of step 2", or "". */
const char *stage_clause(Arena *arena, const DeviceStudy *device, Moment moment);
/* Who made a request: its site, with its module first if the line is a library's. */
const char *requester_phrase(Arena *arena, const DeviceStudy *device, StackId stack);
/* Adds evidence if the logits hold much of what is allocated at a moment. */
void describe_logits(Arena *arena, const DeviceStudy *device, Moment moment, Statement *statement);

#endif
