#include "render/picture/svg.h"

#include "base/numbers.h"
#include "base/text.h"

#include <string.h>

enum { WIDEST_LEGEND_NAME = 300, FEWEST_CHARACTERS = 4, MARGIN = 20, TITLE_HEIGHT = 46 };

/* A file of its own has no page around it to give it paper, a margin and a heading. */
static void write_sheet(const Picture *picture, Box sheet) {
    Out *out = picture->out;
    out_format(out, "<rect x=\"%g\" y=\"%g\" width=\"%g\" height=\"%g\" fill=\"#fff\"/>", sheet.x,
               sheet.y, sheet.width, sheet.height);
    if (picture->title) {
        svg_text(out, 0, -30, BOLD " font-size=\"15\"",
                 svg_fit(out->arena, picture->title, PICTURE_WIDTH * 0.8));
        svg_text(out, 0, -12, FAINT, svg_fit_name(out->arena, picture->subject, PICTURE_WIDTH));
    }
}

void svg_open(const Picture *picture, double height, const char *description) {
    Out *out = picture->out;
    double caption_top = height;
    height += picture->caption.count > 0 ? ((double)picture->caption.count + 0.5) * LINE_HEIGHT : 0;
    double margin = picture->standalone ? MARGIN : 0;
    double above = margin + (picture->title ? TITLE_HEIGHT : 0);
    Box sheet = {0 - margin, 0 - above, PICTURE_WIDTH + 2 * margin, above + height + margin};
    out_raw(out, picture->standalone ? "<svg xmlns=\"http://www.w3.org/2000/svg\" color=\"#1b2230\""
                                     : "<svg");
    out_format(out,
               " viewBox=\"%g %g %g %g\" width=\"%g\" height=\"%g\" role=\"img\" aria-label=\"%s\" "
               "fill=\"currentColor\" font-family=\"system-ui,sans-serif\" font-size=\"12\">",
               sheet.x, sheet.y, sheet.width, sheet.height, sheet.width, sheet.height, description);
    if (picture->standalone) {
        write_sheet(picture, sheet);
    }
    for (size_t i = 0; i < picture->caption.count; i++) {
        svg_text(out, 4, caption_top + (double)(i + 1) * LINE_HEIGHT, "",
                 picture->caption.items[i]);
    }
}

void svg_close(const Picture *picture) {
    out_raw(picture->out, "</svg>\n");
}

void svg_message(const Picture *picture, const char *message) {
    svg_open(picture, 2 * LINE_HEIGHT, message);
    svg_text(picture->out, 8, LINE_HEIGHT + 4, "", message);
    svg_close(picture);
}

void svg_text(Out *out, double x, double y, const char *attributes, const char *text) {
    if (*text) {
        out_format(out, "<text x=\"%g\" y=\"%g\"", x, y);
        out_raw(out, attributes);
        out_format(out, ">%s</text>", text);
    }
}

double svg_text_width(const char *text) {
    return (double)utf8_count(text) * CHARACTER_WIDTH;
}

const char *svg_fit(Arena *arena, const char *text, double width) {
    double characters = width / CHARACTER_WIDTH;
    return characters < FEWEST_CHARACTERS ? "" : shorten(arena, text, (size_t)characters);
}

const char *svg_fit_name(Arena *arena, const char *name, double width) {
    size_t length = utf8_count(name);
    size_t room = (size_t)max_i64((int64_t)(width / CHARACTER_WIDTH), 0);
    if (length <= room || room < FEWEST_CHARACTERS) {
        return svg_fit(arena, name, width);
    }
    size_t head = (room - 1) / 3;
    const char *tail = name;
    const char *end = name + strlen(name);
    for (size_t skipped = 0; skipped < length - (room - 1 - head); skipped++) {
        utf8_next(&tail, end);
    }
    return arena_printf(arena, "%s%s", shorten(arena, name, head + 1), tail);
}

void svg_swatch(Out *out, double x, double y, Color color) {
    out_format(out,
               "<rect x=\"%g\" y=\"%g\" width=\"11\" height=\"11\" rx=\"2\" fill=\"%s\" "
               "fill-opacity=\"%g\"/>",
               x, y - 10, color_hex(color), color_opacity(color));
}

Legend legend_of_bands(Arena *arena, const Bands *bands) {
    Legend legend = {0};
    for (size_t i = 0; i < bands->bands.count; i++) {
        const Band *band = &bands->bands.items[i];
        if (band->bytes > 0) {
            VEC_PUSH(arena, &legend, (LegendItem){band->name, band->color});
        }
    }
    return legend;
}

double svg_legend_rows(Out *out, Arena *arena, const Legend *legend, double top) {
    double x = 0;
    double height = LINE_HEIGHT;
    for (size_t i = 0; i < legend->count; i++) {
        const char *name = svg_fit_name(arena, legend->items[i].name, WIDEST_LEGEND_NAME);
        double width = svg_text_width(name) + 38;
        if (x + width > PICTURE_WIDTH) {
            x = 0;
            height += LINE_HEIGHT;
        }
        if (out) {
            svg_swatch(out, x, top + height - 5, legend->items[i].color);
            svg_text(out, x + 16, top + height - 5, "", name);
        }
        x += width;
    }
    return height + 6;
}
