/* Words a leak, a suspect, or memory that piles up. */
#ifndef SNAPVIZ_RENDER_TEXT_GROWTH_WORDS_H
#define SNAPVIZ_RENDER_TEXT_GROWTH_WORDS_H

#include "findings/study.h"

Statement growth_statement(Arena *arena, const DeviceStudy *device, const Finding *finding);

#endif
