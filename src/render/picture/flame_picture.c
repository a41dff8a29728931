#include "render/picture/flame_picture.h"

#include "base/units.h"

#include <math.h>
#include <string.h>

enum { ROW_HEIGHT = 20, NARROWEST_PARENT = 16, MOST_BOXES = 1000 };

/* Boxes are tinted, so that the ink is legible on every colour in both themes. */
#define TINT 0.5

typedef struct {
    Box box;
    const char *label;
    const char *figure;
    Color color;
} FlameBox;

typedef struct {
    Arena *arena;
    const Flame *flame;
    double scale;
    double narrowest;
    double top;
    double bottom;
    VEC(FlameBox) boxes;
} Drawing;

static const char *figure_of(const Drawing *drawing, const FlameNode *node) {
    if (!drawing->flame->is_differential) {
        return arena_copy_text(drawing->arena, size_text(node->bytes).text);
    }
    int64_t net = node->after - node->before;
    int64_t added = flame_added(node);
    if (added == 0 || added == node->bytes) {
        return arena_copy_text(drawing->arena, change_text(net).text);
    }
    return arena_printf(drawing->arena, "%s, %s", change_text(added).text,
                        change_text(net - added).text);
}

static void add_box(Drawing *drawing, FlameBox box, double x, int row, int64_t bytes) {
    box.box = (Box){x, drawing->top + row * ROW_HEIGHT,
                    fmax((double)bytes * drawing->scale - 1, 0.5), ROW_HEIGHT - 1};
    drawing->bottom = fmax(drawing->bottom, box.box.y + ROW_HEIGHT);
    VEC_PUSH(drawing->arena, &drawing->boxes, box);
}

static void place(Drawing *drawing, uint32_t index, double x) {
    const FlameNode *nodes = drawing->flame->nodes.items;
    const FlameNode *node = &nodes[index];
    int row = (int)node->depth;
    FlameBox box = {
        .label = flame_label(drawing->flame, index), figure_of(drawing, node), node->color};
    add_box(drawing, box, x, row, node->bytes);
    if ((double)node->bytes * drawing->scale < NARROWEST_PARENT) {
        return; /* a tower too thin to read would only make the picture taller */
    }
    int64_t hidden_bytes = 0;
    int64_t hidden = 0;
    for (uint32_t child = node->first_child; child != 0; child = nodes[child].next_sibling) {
        double width = (double)nodes[child].bytes * drawing->scale;
        if (width >= drawing->narrowest && drawing->boxes.count <= MOST_BOXES) {
            place(drawing, child, x);
            x += width;
        } else {
            hidden_bytes += nodes[child].bytes;
            hidden++;
        }
    }
    if ((double)hidden_bytes * drawing->scale >= 1) {
        FlameBox rest = {.label = arena_printf(drawing->arena, "%s more", count_text(hidden).text),
                         arena_copy_text(drawing->arena, size_text(hidden_bytes).text),
                         COLOR_OTHER};
        add_box(drawing, rest, x, row + 1, hidden_bytes);
    }
}

/* Where "file:line:function" does not fit, "function:line" says more than its start would. */
static const char *fit_label(Arena *arena, const char *label, double width) {
    const char *line = strchr(label, ':');
    size_t digits = line ? strspn(line + 1, "0123456789") : 0;
    if (label_width(label) > width && digits > 0 && line[digits + 1] == ':') {
        label = arena_printf(arena, "%s%.*s", line + digits + 2, (int)digits + 1, line);
    }
    return fit_text(arena, label, width);
}

static void draw_label(Shapes *shapes, const FlameBox *box) {
    Arena *arena = shapes->arena;
    double room = box->box.width - 8;
    double figure_width = label_width(box->figure) + 10;
    double y = box->box.y + 14;
    bool has_room_for_figure = room - figure_width >= fmin(label_width(box->label), 120);
    draw_text(shapes, box->box.x + 4, y,
              fit_label(arena, box->label, has_room_for_figure ? room - figure_width : room),
              (Pen){0});
    if (has_room_for_figure) {
        draw_text(shapes, box->box.x + box->box.width - 4, y, box->figure,
                  (Pen){.align = ALIGN_END});
    }
    const char *tip = arena_printf(arena, "%s: %s", fit_text(arena, box->label, 700), box->figure);
    draw_region(shapes, box->box, (Pen){.tip = tip});
}

static Legend tinted(Arena *arena, const Legend *legend) {
    Legend copy = {0};
    for (size_t i = 0; i < legend->count; i++) {
        VEC_PUSH(arena, &copy, legend->items[i]);
        VEC_LAST(&copy).pen.opacity = TINT;
    }
    return copy;
}

double draw_flame(Shapes *shapes, const Flame *flame, const Legend *legend, double top) {
    Legend tints = tinted(shapes->arena, legend);
    Drawing drawing = {shapes->arena, flame,
                       shapes->width / (double)max_i64(flame->nodes.items[FLAME_ROOT].bytes, 1),
                       .narrowest = 2, .top = legend_flow(shapes, &tints, (Point){0, top}) + 6};
    do {
        drawing.boxes.count = 0;
        drawing.bottom = 0;
        drawing.narrowest *= 1.5;
        place(&drawing, FLAME_ROOT, 0);
    } while (drawing.boxes.count > MOST_BOXES);

    Canvas canvas = {.arena = shapes->arena};
    for (size_t i = 0; i < drawing.boxes.count; i++) {
        canvas_fill(&canvas, drawing.boxes.items[i].color, drawing.boxes.items[i].box);
    }
    draw_canvas(shapes, canvas, (Box){0, 0, shapes->width, drawing.bottom}, (Pen){.opacity = TINT});
    for (size_t i = 0; i < drawing.boxes.count; i++) {
        draw_label(shapes, &drawing.boxes.items[i]);
    }
    return drawing.bottom;
}

void flame_folded(Out *out, const Flame *flame) {
    IndexVec path = {0};
    for (uint32_t leaf = 0; leaf < flame->nodes.count; leaf++) {
        if (flame->nodes.items[leaf].own_bytes == 0) {
            continue;
        }
        for (uint32_t node = leaf; node != FLAME_ROOT; node = flame->nodes.items[node].parent) {
            VEC_PUSH(out->arena, &path, node);
        }
        while (path.count > 0) {
            out_text(out, flame_label(flame, path.items[--path.count]));
            out_raw(out, path.count > 0 ? ";" : " ");
        }
        out_format(out, "%" PRId64 "\n", flame->nodes.items[leaf].own_bytes);
    }
}
