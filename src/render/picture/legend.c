#include "render/picture/legend.h"

#include "base/units.h"
#include "render/picture/labels.h"

#include <math.h>

enum {
    SWATCH_SIZE = 11,
    NAME_INSET = 17,
    WIDEST_FLOWED_NAME = 300,
    FLOW_GAP = 13,
    FIGURE_WIDTH = 66,
    COLUMN_GAP = 28,
    MOST_COLUMNS = 3,
    /* Longer names are cut rather than given one column across a whole picture. */
    WIDEST_COLUMN = 400,
    DESCENT = 5,
};

const char *legend_figure(Arena *arena, int64_t bytes) {
    return arena_copy_text(arena, size_text(bytes).text);
}

Legend legend_of_bands(Arena *arena, const Bands *bands, bool has_figures) {
    Legend legend = {0};
    for (size_t i = 0; i < bands->bands.count; i++) {
        const Band *band = &bands->bands.items[i];
        if (band->bytes > 0) {
            VEC_PUSH(
                arena, &legend,
                (LegendItem){band->name, palette_pen(band->color),
                             .figure = has_figures ? legend_figure(arena, band->bytes) : NULL});
        }
    }
    return legend;
}

static void draw_sample(Shapes *shapes, const LegendItem *item, double x, double y) {
    Pen pen = item->pen;
    if (item->sample == SAMPLE_SWATCH) {
        pen.radius = 2;
        draw_box(shapes, (Box){x, y - SWATCH_SIZE + 1, SWATCH_SIZE, SWATCH_SIZE}, pen);
    } else if (item->sample == SAMPLE_LINE) {
        draw_rule(shapes, (Point){x, y - 4.5}, (Point){x + SWATCH_SIZE + 2, y - 4.5}, pen);
    }
}

double legend_flow(Shapes *shapes, const Legend *legend, Point corner) {
    double x = corner.x;
    double y = corner.y + LINE_HEIGHT - DESCENT;
    for (size_t i = 0; i < legend->count; i++) {
        const LegendItem *item = &legend->items[i];
        const char *name = fit_name(shapes->arena, item->name, WIDEST_FLOWED_NAME);
        const char *label =
            item->figure ? arena_printf(shapes->arena, "%s: %s", name, item->figure) : name;
        double width = NAME_INSET + label_width(label);
        if (x + width > shapes->width && x > corner.x) {
            x = corner.x;
            y += LINE_HEIGHT;
        }
        draw_sample(shapes, item, x, y);
        draw_text(shapes, x + NAME_INSET, y, label, (Pen){0});
        x += width + FLOW_GAP;
    }
    return legend->count > 0 ? y + DESCENT : corner.y;
}

static void draw_row(Shapes *shapes, const LegendItem *item, double x, double y, double width) {
    bool is_total = item->sample == SAMPLE_NONE;
    double room = width - NAME_INSET - (item->figure ? FIGURE_WIDTH : 0);
    draw_sample(shapes, item, x, y);
    draw_text(shapes, x + NAME_INSET, y, fit_name(shapes->arena, item->name, room),
              (Pen){.is_bold = is_total});
    if (item->figure) {
        draw_text(shapes, x + width - 2, y, item->figure,
                  (Pen){.align = ALIGN_END, .is_bold = is_total});
    }
}

static size_t column_count(const Legend *legend, double room) {
    double wanted = 0;
    for (size_t i = 0; i < legend->count; i++) {
        wanted = fmax(wanted, NAME_INSET + label_width(legend->items[i].name) + FIGURE_WIDTH);
    }
    double fitting = (room + COLUMN_GAP) / (fmin(wanted, WIDEST_COLUMN) + COLUMN_GAP);
    return (size_t)fmin(fmax(fitting, 1), room > WIDEST_COLUMN ? MOST_COLUMNS : 1);
}

double legend_table(Shapes *shapes, const Legend *legend, const char *title, Point corner) {
    double room = shapes->width - corner.x;
    size_t columns = column_count(legend, room);
    size_t rows = (legend->count + columns - 1) / columns;
    double pitch = (room + COLUMN_GAP) / (double)columns;
    double title_y = corner.y + LINE_HEIGHT - DESCENT;
    draw_text(shapes, corner.x, title_y, title, (Pen){.opacity = FAINT});
    for (size_t i = 0; i < legend->count; i++) {
        size_t column = i / rows;
        draw_row(shapes, &legend->items[i], corner.x + (double)column * pitch,
                 title_y + (double)(i % rows + 1) * LINE_HEIGHT, pitch - COLUMN_GAP);
    }
    return title_y + (double)rows * LINE_HEIGHT + DESCENT;
}
