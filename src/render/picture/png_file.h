#ifndef SNAPVIZ_RENDER_PICTURE_PNG_FILE_H
#define SNAPVIZ_RENDER_PICTURE_PNG_FILE_H

#include "render/picture/palette.h"

enum { TRANSPARENT = COLOR_COUNT };

/* `pixels` holds a Color or TRANSPARENT for each pixel, row by row. */
CharVec png_encode(Arena *arena, const uint8_t *pixels, size_t width, size_t height);

#endif
