/* Says what gets past an out-of-memory event, and promises no more than the replay shows. */
#ifndef SNAPVIZ_RENDER_TEXT_REMEDY_WORDS_H
#define SNAPVIZ_RENDER_TEXT_REMEDY_WORDS_H

#include "findings/study.h"

void add_remedies(Arena *arena, const DeviceStudy *device, const Incident *incident,
                  Statement *statement);
/* The remedies other than the advised one. */
Statement alternatives_statement(Arena *arena, const DeviceStudy *device, const Incident *incident);

#endif
