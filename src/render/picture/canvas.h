/* The coloured part of a picture, drawn either as SVG paths or into a PNG. Axes and labels are
 * always SVG, and go on top. */
#ifndef SNAPVIZ_RENDER_PICTURE_CANVAS_H
#define SNAPVIZ_RENDER_PICTURE_CANVAS_H

#include "render/picture/palette.h"
#include "render/write/out.h"
#include "view/options.h"

typedef struct {
    double x;
    double y;
    double width;
    double height;
} Box;

typedef struct {
    Box box;
    Color color;
} Patch;

/* Patches are in the coordinates of the SVG around the canvas. They may overlap only COLOR_FREE,
 * which is drawn first, and only if they come after it. */
typedef struct {
    Arena *arena;
    VEC(Patch) patches;
} Canvas;

/* Joins the patch to the one before if it continues it. */
void canvas_fill(Canvas *canvas, Color color, Box box);
/* IMAGE_AUTO takes PNG once SVG would be heavy. So does IMAGE_SVG, once it would be unusable. */
void canvas_write(Out *out, const Canvas *canvas, Box bounds, ImageKind kind);

#endif
