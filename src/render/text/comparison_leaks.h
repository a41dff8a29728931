/* What a comparison says of the two runs' leaks. */
#ifndef SNAPVIZ_RENDER_TEXT_COMPARISON_LEAKS_H
#define SNAPVIZ_RENDER_TEXT_COMPARISON_LEAKS_H

#include "compare/comparison.h"

bool side_leaks(const ComparedSide *side);
/* NULL if neither side leaks. */
const char *leaks_sentence(Arena *arena, const Comparison *comparison);

#endif
