#include "render/picture/png_painter.h"

#include "render/picture/lettering.h"
#include "render/picture/png_file.h"

#include <math.h>

enum { PNG_SCALE = 2 };

static Paint paint_of(const Pen *pen) {
    return (Paint){rgb_of_hex(pen->color ? pen->color : INK_COLOR), pen->opacity};
}

static void add_polygon(Arena *arena, Contours *contours, const Point *points, size_t count) {
    for (size_t i = 0; i < count; i++) {
        VEC_PUSH(arena, contours, (Corner){i == 0 ? VERTEX_MOVE : VERTEX_LINE, points[i]});
    }
}

static void fill_area(Raster *raster, Arena *scratch, const Shape *shape) {
    Contours contours = {0};
    add_polygon(scratch, &contours, shape->path.items, shape->path.count);
    raster_fill_contours(raster, &contours, paint_of(&shape->pen));
}

/* One straight piece of a line. */
typedef struct {
    Point start;
    Point direction; /* of length 1 */
    double half_thickness;
} Stretch;

static Point point_beside(const Stretch *stretch, double along, double side) {
    double across = side * stretch->half_thickness;
    return (Point){stretch->start.x + stretch->direction.x * along - stretch->direction.y * across,
                   stretch->start.y + stretch->direction.y * along + stretch->direction.x * across};
}

static void add_stroke(Arena *arena, Contours *contours, const Stretch *stretch, double from,
                       double to) {
    Point corners[] = {point_beside(stretch, from, -1), point_beside(stretch, to, -1),
                       point_beside(stretch, to, 1), point_beside(stretch, from, 1)};
    add_polygon(arena, contours, corners, COUNT_OF(corners));
}

/* `travelled` is the line's length before the stretch, since dashes run on around corners. */
static void add_dashes(Arena *arena, Contours *contours, const Stretch *stretch, double length,
                       Dashes dashes, double travelled) {
    double period = dashes.on + dashes.off;
    double first = -fmod(travelled, period);
    for (int i = 0; first + i * period < length; i++) {
        double start = first + i * period;
        if (start + dashes.on > 0) {
            add_stroke(arena, contours, stretch, fmax(start, 0), fmin(start + dashes.on, length));
        }
    }
}

static void fill_line(Raster *raster, Arena *scratch, const Shape *shape) {
    const Pen *pen = &shape->pen;
    Contours contours = {0};
    double travelled = 0;
    for (size_t i = 1; i < shape->path.count; i++) {
        Point from = shape->path.items[i - 1];
        Point step = {shape->path.items[i].x - from.x, shape->path.items[i].y - from.y};
        double length = sqrt(step.x * step.x + step.y * step.y);
        if (length == 0) {
            continue;
        }
        Stretch stretch = {from, {step.x / length, step.y / length}, pen->thickness / 2};
        if (pen->dashes.off > 0) {
            add_dashes(scratch, &contours, &stretch, length, pen->dashes, travelled);
        } else {
            /* Reaching back over the corner fills its outer side. */
            add_stroke(scratch, &contours, &stretch, i > 1 ? -stretch.half_thickness : 0, length);
        }
        travelled += length;
    }
    raster_fill_contours(raster, &contours, paint_of(pen));
}

static void fill_words(Raster *raster, Arena *scratch, const char *text, Point anchor, Pen pen) {
    Contours contours = lettering_contours(scratch, text, anchor, &pen);
    raster_fill_contours(raster, &contours, paint_of(&pen));
}

/* The halo is the text itself in the paper's colour, shifted a little in each direction. */
static void fill_halo(Raster *raster, Arena *scratch, const Shape *shape) {
    Pen pen = shape->pen;
    pen.color = PAPER_COLOR;
    double reach = HALO_WIDTH / 2.0;
    for (int row = -1; row <= 1; row++) {
        for (int column = -1; column <= 1; column++) {
            Point anchor = {shape->box.x + column * reach, shape->box.y + row * reach};
            fill_words(raster, scratch, shape->text, anchor, pen);
        }
    }
}

static void fill_text(Raster *raster, Arena *scratch, const Shape *shape) {
    const Pen *pen = &shape->pen;
    Point anchor = {shape->box.x, shape->box.y};
    if (pen->has_halo) {
        fill_halo(raster, scratch, shape);
    }
    fill_words(raster, scratch, shape->text, anchor, *pen);
    if (pen->remark) {
        anchor.x += lettering_width(shape->text, pen) + REMARK_GAP;
        fill_words(raster, scratch, pen->remark, anchor,
                   (Pen){pen->color, pen->opacity * FAINT, .size = pen->size});
    }
}

static void fill_canvas(Raster *raster, const Shape *shape) {
    Paint paints[COLOR_COUNT];
    for (Color color = 0; color < COLOR_COUNT; color++) {
        paints[color] =
            (Paint){rgb_of_hex(color_hex(color)), color_opacity(color) * shape->pen.opacity};
    }
    for (size_t i = 0; i < shape->canvas.patches.count; i++) {
        const Patch *patch = &shape->canvas.patches.items[i];
        raster_fill_box(raster, patch->box, paints[patch->color]);
    }
}

static void fill_shape(Raster *raster, const Shape *shape) {
    Arena *scratch = arena_new(raster->arena);
    switch (shape->kind) {
    case SHAPE_BOX:
        raster_fill_box(raster, shape->box, paint_of(&shape->pen));
        break;
    case SHAPE_REGION:
        break;
    case SHAPE_AREA:
        fill_area(raster, scratch, shape);
        break;
    case SHAPE_LINE:
        fill_line(raster, scratch, shape);
        break;
    case SHAPE_TEXT:
        fill_text(raster, scratch, shape);
        break;
    case SHAPE_CANVAS:
        fill_canvas(raster, shape);
        break;
    }
    arena_free(scratch);
}

void png_write(Out *out, const Shapes *shapes, Box bounds) {
    Arena *scratch = arena_new(shapes->arena);
    Raster raster = raster_new(scratch, bounds, PNG_SCALE);
    for (size_t i = 0; i < shapes->list.count; i++) {
        fill_shape(&raster, &shapes->list.items[i]);
    }
    CharVec file = png_of_rgb(scratch, raster.pixels, (size_t)raster.width, (size_t)raster.height);
    out_bytes(out, file.items, file.count);
    arena_free(scratch);
}
