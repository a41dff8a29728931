/* What to do about a leak, a suspect, or memory that piles up. */
#ifndef SNAPVIZ_RENDER_TEXT_GROWTH_REMEDIES_H
#define SNAPVIZ_RENDER_TEXT_GROWTH_REMEDIES_H

#include "findings/study.h"

/* NULL where nothing needs doing. */
const char *growth_remedy(Arena *arena, const DeviceStudy *device, const Finding *finding);

#endif
