#ifndef SNAPVIZ_VIEW_FLAME_DIFF_H
#define SNAPVIZ_VIEW_FLAME_DIFF_H

#include "compare/comparison.h"
#include "view/flame.h"

/* Both sides in one tree. A node is as wide as the bytes added plus the bytes freed beneath it, so
 * that a saving shows as plainly as a cost. */
Flame *flame_of_changes(Arena *arena, const Comparison *comparison, FramesMode frames);

#endif
