/* The which-rank finding, in words. */
#ifndef SNAPVIZ_RENDER_TEXT_RANK_WORDS_H
#define SNAPVIZ_RENDER_TEXT_RANK_WORDS_H

#include "compare/fleet.h"

/* The fleet must have peers. */
Statement rank_statement(Arena *arena, const Fleet *fleet);

#endif
