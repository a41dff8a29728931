#ifndef SNAPVIZ_RENDER_PICTURE_PALETTE_H
#define SNAPVIZ_RENDER_PICTURE_PALETTE_H

#include "view/bands.h"

/* A file of its own has these. On a page, both follow the theme. */
#define INK_COLOR "#1b2230"
#define PAPER_COLOR "#ffffff"

#define FAILURE_COLOR "#e23c48"

typedef struct {
    uint8_t channels[3];
} Rgb;

/* "#rrggbb". One palette serves both themes, since a PNG cannot follow the theme. */
const char *color_hex(Color color);
/* From 0 to 1. Free memory is see-through, so that it is faint on any background. */
double color_opacity(Color color);
Rgb rgb_of_hex(const char *hex);

#endif
