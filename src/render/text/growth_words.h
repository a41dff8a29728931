/* Words a leak, a suspect, or memory that piles up. */
#ifndef SNAPVIZ_RENDER_TEXT_GROWTH_WORDS_H
#define SNAPVIZ_RENDER_TEXT_GROWTH_WORDS_H

#include "findings/study.h"

/* "2 MiB a step", with `word` for a round that is no evaluation batch. */
const char *rate_phrase(Arena *arena, const Growth *growth, int64_t bytes, const char *word);
Statement growth_statement(Arena *arena, const DeviceStudy *device, const Finding *finding);
Statement steps_statement(Arena *arena, const DeviceStudy *device, const Finding *finding);

#endif
