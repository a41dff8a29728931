/* A picture as a list of shapes, from the back to the front. Every picture fills such a list, and
 * svg.c and png_painter.c each draw it. Lengths are in the pixels of the SVG. */
#ifndef SNAPVIZ_RENDER_PICTURE_SHAPES_H
#define SNAPVIZ_RENDER_PICTURE_SHAPES_H

#include "render/picture/canvas.h"

enum { TEXT_SIZE = 12, LINE_HEIGHT = 19, REMARK_GAP = 10, HALO_WIDTH = 3 };

/* The opacity of text that matters less. */
#define FAINT 0.72

typedef struct {
    double x;
    double y;
} Point;

typedef VEC(Point) Path;

typedef enum {
    ALIGN_START,
    ALIGN_MIDDLE,
    ALIGN_END,
} Alignment;

typedef struct {
    double on;
    double off;
} Dashes;

/* How a shape looks. Whatever is left at zero has its default. */
typedef struct {
    const char *color; /* "#rrggbb"; by default the ink, which on a page follows the theme */
    double opacity;

    /* For a box or a line. */
    double radius;
    double thickness;
    Dashes dashes;

    /* For text. */
    double size;
    Alignment align;
    bool is_bold;
    bool is_vertical;   /* it reads downwards */
    bool has_halo;      /* an edge of the paper's colour, for text over shapes */
    const char *remark; /* faint text that follows it */

    /* What only a browser has a use for. */
    const char *role; /* the class by which a page's script finds it */
    const char *tip;
    double room;   /* a narrow window hides the text once this width has shrunk too far */
    bool is_data;  /* the script fades it behind a selection */
    bool is_crisp; /* its edges lie on whole pixels, and need no smoothing */
} Pen;

typedef enum {
    SHAPE_BOX,
    SHAPE_REGION, /* an unseen box, for its role or its tip */
    SHAPE_AREA,
    SHAPE_LINE,
    SHAPE_TEXT,
    SHAPE_CANVAS,
} ShapeKind;

typedef struct {
    ShapeKind kind;
    Pen pen; /* with its defaults filled in, except for the ink */
    Box box; /* for text, only the place of its baseline */
    Path path;
    const char *text;
    Canvas canvas;
} Shape;

/* Whatever a shape points to must last as long as the list. */
typedef struct {
    Arena *arena;
    double width; /* that the picture may fill */
    VEC(Shape) list;
} Shapes;

void draw_box(Shapes *shapes, Box box, Pen pen);
void draw_region(Shapes *shapes, Box box, Pen pen);
void draw_area(Shapes *shapes, Path outline, Pen pen);
void draw_line(Shapes *shapes, Path path, Pen pen);
void draw_rule(Shapes *shapes, Point from, Point to, Pen pen);
/* Copies the text. */
void draw_text(Shapes *shapes, double x, double y, const char *text, Pen pen);
void draw_canvas(Shapes *shapes, Canvas canvas, Box bounds, Pen pen);

Path path_through(Arena *arena, const Point *points, size_t count);
Pen palette_pen(Color color);

#endif
