/* What changed between two runs, as a differential flamegraph. */
#ifndef SNAPVIZ_RENDER_PICTURE_COMPARISON_PICTURE_H
#define SNAPVIZ_RENDER_PICTURE_COMPARISON_PICTURE_H

#include "compare/comparison.h"
#include "render/picture/picture.h"
#include "view/flame.h"

/* "a.pickle, device 0 → b.pickle, device 0" */
const char *comparison_subject(Arena *arena, const Comparison *comparison);
/* The flamegraph alone, for a page. */
void changes_picture(const Picture *picture, const Comparison *comparison, const Flame *flame);
/* A file of its own: the verdict, the peak of each side, and the flamegraph. */
void comparison_picture(const Picture *picture, const Comparison *comparison, FramesMode frames);

#endif
