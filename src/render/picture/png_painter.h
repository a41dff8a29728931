/* Draws shapes as a PNG, on white paper and at twice their size, to be sharp on dense screens. */
#ifndef SNAPVIZ_RENDER_PICTURE_PNG_PAINTER_H
#define SNAPVIZ_RENDER_PICTURE_PNG_PAINTER_H

#include "render/picture/shapes.h"
#include "render/write/out.h"

void png_write(Out *out, const Shapes *shapes, Box bounds);

#endif
