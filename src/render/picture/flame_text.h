/* A scene's flamegraph as a tree of text, under a title. */
#ifndef SNAPVIZ_RENDER_PICTURE_FLAME_TEXT_H
#define SNAPVIZ_RENDER_PICTURE_FLAME_TEXT_H

#include "render/picture/views.h"

void flame_text(Out *out, const Scene *scene);

#endif
