#include "render/picture/png_file.h"

#include <png.h>
#include <string.h>

static CharVec encode(Arena *arena, png_image image, const void *pixels, const void *colormap) {
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    CharVec encoded = {0};
    VEC_RESERVE(arena, &encoded, size);
    if (!png_image_write_to_memory(&image, encoded.items, &size, 0, pixels, 0, colormap)) {
        fail_out_of_memory(); /* nothing else can go wrong in memory */
    }
    encoded.count = size;
    return encoded;
}

CharVec png_of_palette(Arena *arena, const uint8_t *pixels, size_t width, size_t height) {
    uint8_t colormap[COLOR_COUNT + 1][4] = {{0}};
    for (Color color = 0; color < COLOR_COUNT; color++) {
        memcpy(colormap[color], rgb_of_hex(color_hex(color)).channels, sizeof(Rgb));
        colormap[color][3] = (uint8_t)(color_opacity(color) * 255);
    }
    png_image image = {
        .version = PNG_IMAGE_VERSION,
        .width = (png_uint_32)width,
        .height = (png_uint_32)height,
        .format = PNG_FORMAT_RGBA_COLORMAP,
        .flags = PNG_IMAGE_FLAG_FAST,
        .colormap_entries = COUNT_OF(colormap),
    };
    return encode(arena, image, pixels, colormap);
}

CharVec png_of_rgb(Arena *arena, const Rgb *pixels, size_t width, size_t height) {
    _Static_assert(sizeof(Rgb) == 3, "libpng takes three bytes for a pixel");
    png_image image = {
        .version = PNG_IMAGE_VERSION,
        .width = (png_uint_32)width,
        .height = (png_uint_32)height,
        .format = PNG_FORMAT_RGB,
    };
    return encode(arena, image, pixels, NULL);
}
