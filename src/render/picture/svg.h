/* What all the pictures share. They take their ink from currentColor and need no style sheet, so
 * one picture serves both themes and a file of its own. */
#ifndef SNAPVIZ_RENDER_PICTURE_SVG_H
#define SNAPVIZ_RENDER_PICTURE_SVG_H

#include "render/picture/canvas.h"

enum { PICTURE_WIDTH = 1260, LINE_HEIGHT = 19 };

/* A generous average for the 12-pixel text, so that labels fit in any font. */
#define CHARACTER_WIDTH 6.9

#define FAINT " opacity=\"0.72\""
#define BOLD " font-weight=\"600\""
/* For text over shapes, which a page gives an edge of its paper's colour. */
#define HALO " class=\"sv-halo\""
#define ALIGN_END " text-anchor=\"end\""
#define ALIGN_MIDDLE " text-anchor=\"middle\""

typedef struct {
    Out *out;
    ImageKind image;
    bool standalone;     /* a file of its own, rather than part of a page */
    TextVec caption;     /* lines that go below it */
    const char *title;   /* these two go above it, unless they are NULL */
    const char *subject; /* the file and device */
} Picture;

void svg_open(const Picture *picture, double height, const char *description);
void svg_close(const Picture *picture);
/* A whole picture that only says something. */
void svg_message(const Picture *picture, const char *message);

/* `attributes` is trusted markup, made of the macros above. */
void svg_text(Out *out, double x, double y, const char *attributes, const char *text);
/* `text`, cut to fit `width`. "" if too little would be left. */
const char *svg_fit(Arena *arena, const char *text, double width);
/* The same with the cut in the middle, since sites and pools differ mostly at their ends. */
const char *svg_fit_name(Arena *arena, const char *name, double width);
double svg_text_width(const char *text);
void svg_swatch(Out *out, double x, double y, Color color);

typedef struct {
    const char *name;
    Color color;
} LegendItem;

typedef VEC(LegendItem) Legend;

/* The bands that hold anything at the moment in focus. */
Legend legend_of_bands(Arena *arena, const Bands *bands);
/* Flows the items across the picture from `top`, and returns their height. With no `out`, only
 * measures. */
double svg_legend_rows(Out *out, Arena *arena, const Legend *legend, double top);

#endif
