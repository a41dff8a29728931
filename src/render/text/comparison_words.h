/* A comparison's verdict and warnings, in words. */
#ifndef SNAPVIZ_RENDER_TEXT_COMPARISON_WORDS_H
#define SNAPVIZ_RENDER_TEXT_COMPARISON_WORDS_H

#include "compare/comparison.h"

/* The path, and the device if the file has a choice of them. */
const char *side_name(Arena *arena, const ComparedSide *side);
Statement comparison_statement(Arena *arena, const Comparison *comparison);
/* NULL if nothing surged. */
const char *surge_warning(Arena *arena, const Comparison *comparison);
/* That one, and then each side's own. */
TextVec comparison_warnings(Arena *arena, const Comparison *comparison);

#endif
