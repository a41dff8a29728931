#include "render/picture/shapes.h"

static void add(Shapes *shapes, Shape shape) {
    Pen *pen = &shape.pen;
    pen->opacity = pen->opacity > 0 ? pen->opacity : 1;
    pen->thickness = pen->thickness > 0 ? pen->thickness : 1;
    pen->size = pen->size > 0 ? pen->size : TEXT_SIZE;
    VEC_PUSH(shapes->arena, &shapes->list, shape);
}

void draw_box(Shapes *shapes, Box box, Pen pen) {
    add(shapes, (Shape){SHAPE_BOX, pen, box});
}

void draw_region(Shapes *shapes, Box box, Pen pen) {
    add(shapes, (Shape){SHAPE_REGION, pen, box});
}

void draw_area(Shapes *shapes, Path outline, Pen pen) {
    add(shapes, (Shape){SHAPE_AREA, pen, .path = outline});
}

void draw_line(Shapes *shapes, Path path, Pen pen) {
    add(shapes, (Shape){SHAPE_LINE, pen, .path = path});
}

void draw_rule(Shapes *shapes, Point from, Point to, Pen pen) {
    draw_line(shapes, path_through(shapes->arena, (Point[]){from, to}, 2), pen);
}

void draw_text(Shapes *shapes, double x, double y, const char *text, Pen pen) {
    if (*text) {
        add(shapes, (Shape){SHAPE_TEXT, pen, {x, y}, .text = arena_copy_text(shapes->arena, text)});
    }
}

void draw_canvas(Shapes *shapes, Canvas canvas, Box bounds, Pen pen) {
    add(shapes, (Shape){SHAPE_CANVAS, pen, bounds, .canvas = canvas});
}

Path path_through(Arena *arena, const Point *points, size_t count) {
    Path path = {0};
    for (size_t i = 0; i < count; i++) {
        VEC_PUSH(arena, &path, points[i]);
    }
    return path;
}

Pen palette_pen(Color color) {
    return (Pen){color_hex(color), color_opacity(color)};
}
