#include "render/picture/raster.h"

#include "base/numbers.h"

#include <math.h>

#define STBTT_STATIC
#define STB_TRUETYPE_IMPLEMENTATION
#define STBTT_malloc(size, arena) arena_alloc(arena, 1, size)
#define STBTT_free(memory, arena) ((void)(memory), (void)(arena))
#include <stb_truetype.h>

/* stb_truetype takes 16-bit coordinates. In eighths of a pixel they reach across any one shape. */
enum { SUBPIXELS = 8, WIDEST_SHAPE = INT16_MAX / SUBPIXELS };

/* How far, in pixels, the straight pieces of a curve may stray from it. */
#define FLATNESS 0.1F

/* Some pixels. The right and the bottom edge are not included. */
typedef struct {
    int left;
    int top;
    int right;
    int bottom;
} Area;

Raster raster_new(Arena *arena, Box bounds, double scale) {
    Raster raster = {arena,
                     {bounds.x, bounds.y},
                     scale,
                     (int)ceil(bounds.width * scale),
                     (int)ceil(bounds.height * scale)};
    size_t count = (size_t)raster.width * (size_t)raster.height;
    raster.pixels = NEW_ARRAY(arena, Rgb, count);
    Rgb paper = rgb_of_hex(PAPER_COLOR);
    for (size_t i = 0; i < count; i++) {
        raster.pixels[i] = paper;
    }
    return raster;
}

static Point in_pixels(const Raster *raster, Point point) {
    return (Point){(point.x - raster->origin.x) * raster->scale,
                   (point.y - raster->origin.y) * raster->scale};
}

static int nearest(double position, int limit) {
    return (int)round(fmin(fmax(position, 0), limit));
}

/* `alpha` is out of 255. */
static void blend(Raster *raster, int x, int y, Rgb color, int alpha) {
    uint8_t *channels = raster->pixels[(size_t)y * (size_t)raster->width + (size_t)x].channels;
    for (size_t i = 0; i < COUNT_OF(color.channels); i++) {
        channels[i] =
            (uint8_t)((color.channels[i] * alpha + channels[i] * (255 - alpha) + 127) / 255);
    }
}

void raster_fill_box(Raster *raster, Box box, Paint paint) {
    Point from = in_pixels(raster, (Point){box.x, box.y});
    Point to = in_pixels(raster, (Point){box.x + box.width, box.y + box.height});
    Area area = {nearest(from.x, raster->width), nearest(from.y, raster->height),
                 nearest(to.x, raster->width), nearest(to.y, raster->height)};
    int alpha = (int)(paint.opacity * 255);
    for (int y = area.top; y < area.bottom; y++) {
        for (int x = area.left; x < area.right; x++) {
            blend(raster, x, y, paint.color, alpha);
        }
    }
}

/* Two pixels to spare on each side hold the bulge of a curve. */
static Area area_around(const Raster *raster, const Contours *contours) {
    Point least = {INFINITY, INFINITY};
    Point most = {-INFINITY, -INFINITY};
    for (size_t i = 0; i < contours->count; i++) {
        Point point = in_pixels(raster, contours->items[i].to);
        least = (Point){fmin(least.x, point.x), fmin(least.y, point.y)};
        most = (Point){fmax(most.x, point.x), fmax(most.y, point.y)};
    }
    Area area = {nearest(least.x - 2, raster->width), nearest(least.y - 2, raster->height)};
    area.right = nearest(fmin(most.x + 2, area.left + WIDEST_SHAPE), raster->width);
    area.bottom = nearest(fmin(most.y + 2, area.top + WIDEST_SHAPE), raster->height);
    return area;
}

/* A point outside the area is moved to its edge. */
static Point in_subpixels(const Raster *raster, Area area, Point point) {
    Point pixel = in_pixels(raster, point);
    return (Point){nearest((pixel.x - area.left) * SUBPIXELS, (area.right - area.left) * SUBPIXELS),
                   nearest((pixel.y - area.top) * SUBPIXELS, (area.bottom - area.top) * SUBPIXELS)};
}

/* How much of each pixel of the area lies within the contours, out of 255. */
static const uint8_t *coverage_of(Arena *arena, const Raster *raster, const Contours *contours,
                                  Area area) {
    static const unsigned char kinds[] = {
        [VERTEX_MOVE] = STBTT_vmove, [VERTEX_LINE] = STBTT_vline, [VERTEX_CURVE] = STBTT_vcurve};
    stbtt_vertex *vertices = NEW_ARRAY(arena, stbtt_vertex, contours->count);
    for (size_t i = 0; i < contours->count; i++) {
        const Corner *corner = &contours->items[i];
        Point to = in_subpixels(raster, area, corner->to);
        Point control = in_subpixels(raster, area, corner->control);
        vertices[i] = (stbtt_vertex){(short)to.x, (short)to.y, (short)control.x, (short)control.y,
                                     .type = kinds[corner->kind]};
    }
    int width = area.right - area.left;
    int height = area.bottom - area.top;
    stbtt__bitmap bitmap = {width, height, width,
                            arena_alloc(arena, (size_t)width, (size_t)height)};
    float scale = 1.0F / SUBPIXELS;
    stbtt_Rasterize(&bitmap, FLATNESS, vertices, (int)contours->count, scale, scale, 0, 0, 0, 0,
                    false, arena);
    return bitmap.pixels;
}

void raster_fill_contours(Raster *raster, const Contours *contours, Paint paint) {
    Area area = area_around(raster, contours);
    if (area.left >= area.right || area.top >= area.bottom) {
        return;
    }
    Arena *scratch = arena_new(raster->arena);
    const uint8_t *coverage = coverage_of(scratch, raster, contours, area);
    for (int y = area.top; y < area.bottom; y++) {
        for (int x = area.left; x < area.right; x++, coverage++) {
            if (*coverage > 0) {
                blend(raster, x, y, paint.color, (int)(*coverage * paint.opacity));
            }
        }
    }
    arena_free(scratch);
}
