#ifndef SNAPVIZ_RENDER_PICTURE_FLAME_PICTURE_H
#define SNAPVIZ_RENDER_PICTURE_FLAME_PICTURE_H

#include "render/picture/legend.h"
#include "render/picture/picture.h"
#include "view/flame.h"

/* The root is at the top, so that it reads downwards from caller to callee. Returns where it ends.
 */
double draw_flame(Shapes *shapes, const Flame *flame, const Legend *legend, double top);
/* The format of flamegraph.pl and speedscope: "outer;inner bytes", a line for each stack. */
void flame_folded(Out *out, const Flame *flame);

#endif
