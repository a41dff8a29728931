/* Says how high the peak is, when it comes and what it is made of. */
#ifndef SNAPVIZ_RENDER_TEXT_PEAK_WORDS_H
#define SNAPVIZ_RENDER_TEXT_PEAK_WORDS_H

#include "findings/study.h"

Statement peak_statement(Arena *arena, const DeviceStudy *device, const Finding *finding);

#endif
