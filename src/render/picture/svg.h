/* Draws shapes as SVG. It takes its ink from currentColor and needs no style sheet, so one picture
 * serves both themes of a page. */
#ifndef SNAPVIZ_RENDER_PICTURE_SVG_H
#define SNAPVIZ_RENDER_PICTURE_SVG_H

#include "render/picture/shapes.h"
#include "render/write/out.h"
#include "view/options.h"

typedef struct {
    Box bounds;
    const char *description; /* for a screen reader */
    ImageKind image;         /* for canvases */
    bool is_file;            /* rather than part of a page */
} SvgFrame;

void svg_write(Out *out, const Shapes *shapes, const SvgFrame *frame);

#endif
