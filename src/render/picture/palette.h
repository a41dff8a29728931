#ifndef SNAPVIZ_RENDER_PICTURE_PALETTE_H
#define SNAPVIZ_RENDER_PICTURE_PALETTE_H

#include "view/bands.h"

/* "#rrggbb". One palette serves both themes, since a PNG cannot follow the theme. */
const char *color_hex(Color color);
/* From 0 to 1. Free memory is see-through, so that it is faint on any background. */
double color_opacity(Color color);

#endif
