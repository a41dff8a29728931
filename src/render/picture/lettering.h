/* Text as outlines, in the font that the program carries. */
#ifndef SNAPVIZ_RENDER_PICTURE_LETTERING_H
#define SNAPVIZ_RENDER_PICTURE_LETTERING_H

#include "render/picture/raster.h"

double lettering_width(const char *text, const Pen *pen);
/* A character that the font lacks becomes an empty box. */
Contours lettering_contours(Arena *arena, const char *text, Point anchor, const Pen *pen);

#endif
