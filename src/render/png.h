#ifndef SNAPVIZ_RENDER_PNG_H
#define SNAPVIZ_RENDER_PNG_H

#include "render/palette.h"

enum { TRANSPARENT = COLOR_COUNT };

/* `pixels` holds a Color or TRANSPARENT for each pixel, row by row. */
CharVec png_encode(Arena *arena, const uint8_t *pixels, size_t width, size_t height);

#endif
