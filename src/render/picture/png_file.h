/* Pixels, row by row, as the bytes of a PNG. */
#ifndef SNAPVIZ_RENDER_PICTURE_PNG_FILE_H
#define SNAPVIZ_RENDER_PICTURE_PNG_FILE_H

#include "render/picture/palette.h"

enum { TRANSPARENT = COLOR_COUNT };

/* Each pixel is a Color or TRANSPARENT. */
CharVec png_of_palette(Arena *arena, const uint8_t *pixels, size_t width, size_t height);
CharVec png_of_rgb(Arena *arena, const Rgb *pixels, size_t width, size_t height);

#endif
