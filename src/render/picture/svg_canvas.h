/* A canvas within an SVG: a path for each colour, or an embedded PNG. */
#ifndef SNAPVIZ_RENDER_PICTURE_SVG_CANVAS_H
#define SNAPVIZ_RENDER_PICTURE_SVG_CANVAS_H

#include "render/picture/canvas.h"
#include "render/write/out.h"
#include "view/options.h"

/* IMAGE_AUTO takes PNG once SVG would be heavy. So does IMAGE_SVG, once it would be unusable. */
void svg_canvas(Out *out, const Canvas *canvas, Box bounds, ImageKind kind);

#endif
