#include "render/picture/svg.h"

#include "render/picture/svg_canvas.h"

static void write_rectangle(Out *out, Box box) {
    out_format(out, "<rect x=\"%g\" y=\"%g\" width=\"%g\" height=\"%g\"", box.x, box.y, box.width,
               box.height);
}

static void write_path(Out *out, const Path *path, bool is_closed) {
    out_raw(out, "<path d=\"");
    for (size_t i = 0; i < path->count; i++) {
        Point point = path->items[i];
        if (i > 0 && point.x == path->items[i - 1].x) {
            out_format(out, "V%g", point.y);
        } else if (i > 0 && point.y == path->items[i - 1].y) {
            out_format(out, "H%g", point.x);
        } else {
            out_format(out, "%c%g %g", i > 0 ? 'L' : 'M', point.x, point.y);
        }
    }
    out_raw(out, is_closed ? "z\"" : "\"");
}

static void write_opacity(Out *out, double opacity) {
    if (opacity < 1) {
        out_format(out, " opacity=\"%.2f\"", opacity);
    }
}

static void write_fill(Out *out, const Pen *pen) {
    if (pen->color) {
        out_format(out, " fill=\"%s\"", pen->color);
    }
    if (pen->radius > 0) {
        out_format(out, " rx=\"%g\"", pen->radius);
    }
    write_opacity(out, pen->opacity);
}

static void write_stroke(Out *out, const Pen *pen) {
    out_format(out, " fill=\"none\" stroke=\"%s\"", pen->color ? pen->color : "currentColor");
    if (pen->thickness != 1) {
        out_format(out, " stroke-width=\"%g\"", pen->thickness);
    }
    if (pen->dashes.off > 0) {
        out_format(out, " stroke-dasharray=\"%g %g\"", pen->dashes.on, pen->dashes.off);
    }
    write_opacity(out, pen->opacity);
}

static void write_role(Out *out, const char *role) {
    if (role) {
        out_format(out, " class=\"%s\"", role);
    }
}

static void close_element(Out *out, const char *tag, const Pen *pen) {
    write_role(out, pen->role);
    if (pen->tip) {
        out_format(out, "><title>%s</title></%s>", pen->tip, tag);
    } else {
        out_raw(out, "/>");
    }
}

static void write_lettering(Out *out, const Pen *pen, bool is_file) {
    static const char *const anchors[] = {[ALIGN_MIDDLE] = "middle", [ALIGN_END] = "end"};
    if (pen->size != TEXT_SIZE) {
        out_format(out, " font-size=\"%g\"", pen->size);
    }
    if (pen->align != ALIGN_START) {
        out_format(out, " text-anchor=\"%s\"", anchors[pen->align]);
    }
    if (pen->room > 0) {
        out_format(out, " data-room=\"%d\"", (int)pen->room);
    }
    if (pen->has_halo && is_file) {
        out_format(out, " paint-order=\"stroke\" stroke=\"" PAPER_COLOR "\" stroke-width=\"%d\"",
                   HALO_WIDTH);
    }
    out_raw(out, pen->is_bold ? " font-weight=\"600\"" : "");
    out_raw(out, pen->is_vertical ? " writing-mode=\"vertical-rl\"" : "");
    write_role(out, pen->has_halo ? "sv-halo" : pen->role);
}

static void write_text(Out *out, const Shape *shape, bool is_file) {
    out_format(out, "<text x=\"%g\" y=\"%g\"", shape->box.x, shape->box.y);
    write_fill(out, &shape->pen);
    write_lettering(out, &shape->pen, is_file);
    /* A line of Python keeps its indentation. */
    out_raw(out, shape->text[0] == ' ' ? " xml:space=\"preserve\"" : "");
    out_format(out, ">%s", shape->text);
    if (shape->pen.remark) {
        out_format(out, "<tspan dx=\"%d\" font-weight=\"400\" fill-opacity=\"%.2f\">%s</tspan>",
                   REMARK_GAP, FAINT, shape->pen.remark);
    }
    out_raw(out, "</text>");
}

static void write_canvas(Out *out, const Shape *shape, ImageKind image) {
    out_raw(out, "<g");
    write_opacity(out, shape->pen.opacity);
    out_raw(out, ">");
    svg_canvas(out, &shape->canvas, shape->box, image);
    out_raw(out, "</g>");
}

static void write_shape(Out *out, const Shape *shape, const SvgFrame *frame) {
    switch (shape->kind) {
    case SHAPE_BOX:
        write_rectangle(out, shape->box);
        write_fill(out, &shape->pen);
        close_element(out, "rect", &shape->pen);
        break;
    case SHAPE_REGION:
        write_rectangle(out, shape->box);
        write_opacity(out, 0);
        close_element(out, "rect", &shape->pen);
        break;
    case SHAPE_AREA:
        write_path(out, &shape->path, true);
        write_fill(out, &shape->pen);
        close_element(out, "path", &shape->pen);
        break;
    case SHAPE_LINE:
        write_path(out, &shape->path, false);
        write_stroke(out, &shape->pen);
        close_element(out, "path", &shape->pen);
        break;
    case SHAPE_TEXT:
        write_text(out, shape, frame->is_file);
        break;
    case SHAPE_CANVAS:
        write_canvas(out, shape, frame->image);
        break;
    }
}

static void write_opening(Out *out, const SvgFrame *frame) {
    Box box = frame->bounds;
    out_raw(out, frame->is_file ? "<svg xmlns=\"http://www.w3.org/2000/svg\" color=\"" INK_COLOR
                                  "\""
                                : "<svg");
    out_format(out,
               " viewBox=\"%g %g %g %g\" width=\"%g\" height=\"%g\" role=\"img\" aria-label=\"%s\" "
               "fill=\"currentColor\" font-family=\"system-ui,sans-serif\" font-size=\"%d\">",
               box.x, box.y, box.width, box.height, box.width, box.height, frame->description,
               TEXT_SIZE);
    if (frame->is_file) {
        write_rectangle(out, box);
        out_raw(out, " fill=\"" PAPER_COLOR "\"/>");
    }
}

static const char *data_opening(const Pen *pen) {
    return pen->is_crisp ? "<g class=\"sv-fill\" shape-rendering=\"crispEdges\">"
                         : "<g class=\"sv-fill\">";
}

void svg_write(Out *out, const Shapes *shapes, const SvgFrame *frame) {
    write_opening(out, frame);
    bool is_in_data = false;
    for (size_t i = 0; i < shapes->list.count; i++) {
        const Shape *shape = &shapes->list.items[i];
        if (shape->pen.is_data != is_in_data) {
            is_in_data = shape->pen.is_data;
            out_raw(out, is_in_data ? data_opening(&shape->pen) : "</g>");
        }
        write_shape(out, shape, frame);
    }
    out_raw(out, is_in_data ? "</g></svg>\n" : "</svg>\n");
}
