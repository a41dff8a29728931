/* What a picture's colours and lines stand for. */
#ifndef SNAPVIZ_RENDER_PICTURE_LEGEND_H
#define SNAPVIZ_RENDER_PICTURE_LEGEND_H

#include "render/picture/shapes.h"

typedef enum {
    SAMPLE_SWATCH,
    SAMPLE_LINE,
    SAMPLE_NONE, /* for a total, which is bold */
} SampleKind;

typedef struct {
    const char *name;
    Pen pen;
    SampleKind sample;
    const char *figure; /* may be NULL */
} LegendItem;

typedef VEC(LegendItem) Legend;

/* The bands that hold anything at the moment in focus. */
Legend legend_of_bands(Arena *arena, const Bands *bands, bool has_figures);
const char *legend_figure(Arena *arena, int64_t bytes);

/* Each of these draws the items from a corner down, and returns where they end. */

/* Like words, each with its figure close behind it. */
double legend_flow(Shapes *shapes, const Legend *legend, Point corner);
/* A table under a title, in as many columns as there is room for. */
double legend_table(Shapes *shapes, const Legend *legend, const char *title, Point corner);

#endif
