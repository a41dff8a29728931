#include "render/picture/replay_picture.h"

#include "base/units.h"
#include "render/picture/palette.h"
#include "render/picture/plot.h"
#include "render/picture/timeline_picture.h"

enum { HEIGHT = 300 };

#define DASHED " stroke-dasharray=\"5 3\""

typedef struct {
    Series allocated;
    Series reserved;
    int columns; /* fewer than all if the run ends early */
    int64_t peak_allocated;
    int64_t peak_reserved;
} Curves;

typedef struct {
    Out *out;
    Scale scale;
    double legend_y;
} Drawing;

/* Each column shows the most within it. */
static Curves *curves_of(Arena *arena, const Run *run, Moment until) {
    Curves *curves = NEW(arena, Curves);
    int64_t end = run->workload.end;
    for (int64_t column = 0; column < TIMELINE_COLUMNS; column++) {
        Window window = {(Moment)(column * (end + 1) / TIMELINE_COLUMNS - 1)};
        window.last = (Moment)min_i64(
            max_i64((column + 1) * (end + 1) / TIMELINE_COLUMNS - 2, window.first), until);
        if (window.first > until) {
            break;
        }
        Measures peaks = run_peaks(run, window);
        curves->allocated.bytes[column] = peaks.bytes[MEASURE_ALLOCATED];
        curves->reserved.bytes[column] = peaks.bytes[MEASURE_RESERVED];
        curves->columns++;
        curves->peak_allocated = max_i64(curves->peak_allocated, peaks.bytes[MEASURE_ALLOCATED]);
        curves->peak_reserved = max_i64(curves->peak_reserved, peaks.bytes[MEASURE_RESERVED]);
    }
    return curves;
}

static void legend_row(Drawing *drawing, const char *name, int64_t bytes) {
    svg_text(drawing->out, SIDE_LEFT + 24, drawing->legend_y, "", name);
    svg_text(drawing->out, PICTURE_WIDTH - 2, drawing->legend_y, ALIGN_END, size_text(bytes).text);
    drawing->legend_y += LINE_HEIGHT;
}

static void open_line(const Drawing *drawing, const char *color, bool is_dashed) {
    out_format(drawing->out, "<path fill=\"none\" stroke-width=\"1.5\" stroke=\"%s\"", color);
    out_raw(drawing->out, is_dashed ? DASHED " d=\"" : " d=\"");
}

static void draw_key(const Drawing *drawing, const char *color, bool is_dashed) {
    open_line(drawing, color, is_dashed);
    out_format(drawing->out, "M%d %gh18\"/>", SIDE_LEFT, drawing->legend_y - 4.5);
}

static void draw_line(Drawing *drawing, const Series *series, int columns, const char *color,
                      bool is_dashed) {
    open_line(drawing, color, is_dashed);
    plot_series(drawing->out, drawing->scale, series, columns);
    out_raw(drawing->out, "\"/>");
    draw_key(drawing, color, is_dashed);
}

static void draw_heading(Drawing *drawing, const char *text) {
    svg_text(drawing->out, SIDE_LEFT, drawing->legend_y, BOLD, text);
    drawing->legend_y += LINE_HEIGHT;
}

static void draw_recorded(Drawing *drawing, const Curves *curves) {
    draw_heading(drawing, "Recorded peaks");
    draw_line(drawing, &curves->reserved, curves->columns, color_hex((Color)CATEGORY_UNKNOWN),
              true);
    legend_row(drawing, "reserved", curves->peak_reserved);
    out_format(drawing->out, "<path fill=\"%s\" opacity=\"0.45\" d=\"",
               color_hex((Color)CATEGORY_UNKNOWN));
    plot_series(drawing->out, drawing->scale, &curves->allocated, curves->columns);
    out_format(drawing->out, "V%dH%dz\"/>", PLOT_TOP + HEIGHT, PLOT_LEFT);
    out_raw(drawing->out, "<g opacity=\"0.45\">");
    svg_swatch(drawing->out, SIDE_LEFT, drawing->legend_y, (Color)CATEGORY_UNKNOWN);
    out_raw(drawing->out, "</g>");
    legend_row(drawing, "allocated", curves->peak_allocated);
}

static void draw_replayed(Drawing *drawing, const Curves *curves, bool fails) {
    drawing->legend_y += LINE_HEIGHT / 2.0;
    draw_heading(drawing, fails ? "Replayed peaks, until it fails" : "Replayed peaks");
    draw_line(drawing, &curves->reserved, curves->columns, color_hex(COLOR_FIRST_SERIES), true);
    legend_row(drawing, "reserved", curves->peak_reserved);
    draw_line(drawing, &curves->allocated, curves->columns, color_hex(COLOR_FIRST_SERIES), false);
    legend_row(drawing, "allocated", curves->peak_allocated);
}

/* It lies behind the curves: in the smallest capacity, what is reserved runs along it. */
static void draw_capacity(Drawing *drawing, int64_t capacity) {
    if (capacity <= drawing->scale.top) {
        open_line(drawing, FAILURE_COLOR, false);
        out_format(drawing->out, "M%d %gH%d\"/>", PLOT_LEFT, scale_y(drawing->scale, capacity),
                   PLOT_RIGHT);
        draw_key(drawing, FAILURE_COLOR, false);
    }
    legend_row(drawing, capacity <= drawing->scale.top ? "capacity" : "capacity (off the scale)",
               size_rounded_up(capacity));
    drawing->legend_y += LINE_HEIGHT / 2.0;
}

void replay_picture(const Picture *picture, const ReplayPicture *replay) {
    Arena *scratch = arena_new(picture->out->arena);
    Moment end = replay->recorded->workload.end;
    const Curves *recorded = curves_of(scratch, replay->recorded, end);
    const Curves *replayed = curves_of(scratch, replay->replayed, replay->replayed_until);
    int64_t ceiling = max_i64(recorded->peak_reserved, replayed->peak_reserved);
    /* A far larger capacity would flatten the curves. */
    ceiling = replay->capacity / 2 <= ceiling ? max_i64(ceiling, replay->capacity) : ceiling;
    Drawing drawing = {picture->out, {HEIGHT, timeline_top(ceiling)}, PLOT_TOP + 4};
    svg_open(picture, PLOT_TOP + HEIGHT + AXIS_HEIGHT, "The recorded and the replayed run");
    plot_y_axis(picture->out, drawing.scale);
    if (replay->capacity != UNKNOWN) {
        draw_capacity(&drawing, replay->capacity);
    }
    draw_recorded(&drawing, recorded);
    draw_replayed(&drawing, replayed, replay->fails);
    Axis *axis = NEW(scratch, Axis);
    axis->from = START;
    axis->to = end;
    plot_x_axis(picture->out, axis, PLOT_TOP + HEIGHT);
    if (replay->fails) {
        double x = PLOT_LEFT + axis_column_of_time(axis, replay->replayed_until);
        plot_failure_line(picture->out, x, PLOT_TOP + HEIGHT);
        plot_failure_label(picture->out, x, "out of memory");
    }
    svg_close(picture);
    arena_free(scratch);
}
