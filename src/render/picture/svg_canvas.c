#include "render/picture/svg_canvas.h"

#include "render/picture/png_file.h"

#include <math.h>
#include <string.h>

enum {
    HEAVY_PATCHES = 6000,
    UNUSABLE_PATCHES = 20000,
    /* Up to this many pixels, a PNG is made at twice the size, to stay sharp on dense screens. */
    LARGEST_DOUBLED_AREA = 300000,
};

static void write_path(Out *out, const Canvas *canvas, Color color) {
    bool is_open = false;
    for (size_t i = 0; i < canvas->patches.count; i++) {
        const Box *box = &canvas->patches.items[i].box;
        if (canvas->patches.items[i].color != color || box->width < TOUCHING) {
            continue;
        }
        if (!is_open) {
            out_format(out, "<path fill=\"%s\" fill-opacity=\"%g\" d=\"", color_hex(color),
                       color_opacity(color));
            is_open = true;
        }
        out_format(out, "M%g %gh%gv%gH%gz", box->x, box->y, box->width, box->height, box->x);
    }
    out_raw(out, is_open ? "\"/>" : "");
}

static size_t pixel_at(double position, double scale, size_t limit) {
    return (size_t)clamp_i64(llround(position * scale), 0, (int64_t)limit);
}

static void write_png(Out *out, const Canvas *canvas, Box bounds) {
    Arena *scratch = arena_new(canvas->arena);
    double scale = bounds.width * bounds.height <= LARGEST_DOUBLED_AREA ? 2 : 1;
    size_t width = (size_t)fmax(bounds.width * scale, 1);
    size_t height = (size_t)fmax(bounds.height * scale, 1);
    uint8_t *pixels = memset(arena_alloc(scratch, width, height), TRANSPARENT, width * height);
    for (size_t i = 0; i < canvas->patches.count; i++) {
        const Patch *patch = &canvas->patches.items[i];
        double x = patch->box.x - bounds.x;
        double y = patch->box.y - bounds.y;
        size_t left = pixel_at(x, scale, width);
        size_t right = pixel_at(x + patch->box.width, scale, width);
        size_t bottom = pixel_at(y + patch->box.height, scale, height);
        for (size_t row = pixel_at(y, scale, height); row < bottom; row++) {
            memset(pixels + row * width + left, (int)patch->color, right - left);
        }
    }
    CharVec png = png_of_palette(scratch, pixels, width, height);
    out_format(out,
               "<image x=\"%g\" y=\"%g\" width=\"%g\" height=\"%g\" preserveAspectRatio=\"none\" "
               "href=\"data:image/png;base64,",
               bounds.x, bounds.y, bounds.width, bounds.height);
    out_base64(out, png.items, png.count);
    out_raw(out, "\"/>");
    arena_free(scratch);
}

void svg_canvas(Out *out, const Canvas *canvas, Box bounds, ImageKind kind) {
    if (kind == IMAGE_PNG ||
        canvas->patches.count > (kind == IMAGE_SVG ? UNUSABLE_PATCHES : HEAVY_PATCHES)) {
        write_png(out, canvas, bounds);
        return;
    }
    write_path(out, canvas, COLOR_FREE);
    for (Color color = 0; color < COLOR_COUNT; color++) {
        if (color != COLOR_FREE) {
            write_path(out, canvas, color);
        }
    }
}
