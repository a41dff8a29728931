/* Pixels, and two ways to fill them. Lengths are those of the picture, and whatever lies outside it
 * is cut off. */
#ifndef SNAPVIZ_RENDER_PICTURE_RASTER_H
#define SNAPVIZ_RENDER_PICTURE_RASTER_H

#include "render/picture/font.h"
#include "render/picture/shapes.h"

typedef struct {
    Arena *arena;
    Point origin;
    double scale; /* pixels for one unit of length */
    int width;
    int height;
    Rgb *pixels;
} Raster;

typedef struct {
    Rgb color;
    double opacity;
} Paint;

typedef struct {
    VertexKind kind;
    Point to;
    Point control; /* of a curve */
} Corner;

/* Closed contours, each of which starts with a move. */
typedef VEC(Corner) Contours;

/* It starts out as blank paper. */
Raster raster_new(Arena *arena, Box bounds, double scale);
/* Its edges go to the nearest pixel, so that boxes which touch leave no seam. */
void raster_fill_box(Raster *raster, Box box, Paint paint);
/* With smooth edges. */
void raster_fill_contours(Raster *raster, const Contours *contours, Paint paint);

#endif
