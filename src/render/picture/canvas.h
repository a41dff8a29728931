/* The dense part of a picture: boxes in the palette's colours, of which there may be millions. */
#ifndef SNAPVIZ_RENDER_PICTURE_CANVAS_H
#define SNAPVIZ_RENDER_PICTURE_CANVAS_H

#include "render/picture/palette.h"

/* Patches closer than this, in pixels, count as touching. */
#define TOUCHING 0.05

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

/* Patches are in the coordinates of the picture around the canvas. They may overlap only
 * COLOR_FREE, which is drawn first, and only if they come after it. */
typedef struct {
    Arena *arena;
    VEC(Patch) patches;
} Canvas;

/* Joins the patch to the one before if it continues it. */
void canvas_fill(Canvas *canvas, Color color, Box box);

#endif
