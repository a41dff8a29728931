#include "render/picture/replay_picture.h"

#include "base/units.h"
#include "render/picture/legend.h"
#include "render/picture/plot.h"
#include "render/picture/timeline_picture.h"

#include <math.h>

enum { HEIGHT = 300 };

#define LINE_THICKNESS 1.5

typedef struct {
    Series allocated;
    Series reserved;
    int columns; /* fewer than all if the run ends early */
    int64_t peak_allocated;
    int64_t peak_reserved;
} Curves;

typedef struct {
    Plot plot;
    Legend legend;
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

static void add_to_legend(Drawing *drawing, LegendItem item, int64_t bytes) {
    item.figure = legend_figure(drawing->plot.shapes->arena, bytes);
    VEC_PUSH(drawing->plot.shapes->arena, &drawing->legend, item);
}

static Path path_of(const Drawing *drawing, const Curves *curves, const Series *series) {
    return plot_series(&drawing->plot, series, curves->columns);
}

static void draw_reserved(Drawing *drawing, const Curves *curves, const char *name, Color color) {
    Pen pen = {color_hex(color), .thickness = LINE_THICKNESS, .dashes = {5, 3}};
    draw_line(drawing->plot.shapes, path_of(drawing, curves, &curves->reserved), pen);
    add_to_legend(drawing, (LegendItem){name, pen, SAMPLE_LINE}, curves->peak_reserved);
}

static void draw_recorded(Drawing *drawing, const Curves *curves) {
    Color color = (Color)CATEGORY_UNKNOWN;
    Pen pen = {color_hex(color), 0.45};
    draw_reserved(drawing, curves, "reserved, as recorded", color);
    plot_area(&drawing->plot, path_of(drawing, curves, &curves->allocated), pen);
    add_to_legend(drawing, (LegendItem){"allocated, as recorded", pen}, curves->peak_allocated);
}

static void draw_replayed(Drawing *drawing, const Curves *curves) {
    Pen pen = {color_hex(COLOR_FIRST_SERIES), .thickness = LINE_THICKNESS};
    draw_reserved(drawing, curves, "reserved, as replayed", COLOR_FIRST_SERIES);
    draw_line(drawing->plot.shapes, path_of(drawing, curves, &curves->allocated), pen);
    add_to_legend(drawing, (LegendItem){"allocated, as replayed", pen, SAMPLE_LINE},
                  curves->peak_allocated);
}

/* It lies behind the curves: in the smallest capacity, what is reserved runs along it. */
static LegendItem draw_capacity(Drawing *drawing, int64_t capacity) {
    Pen pen = {FAILURE_COLOR, .thickness = LINE_THICKNESS};
    if (capacity > drawing->plot.top) {
        return (LegendItem){"capacity (off the scale)", .sample = SAMPLE_NONE};
    }
    plot_level(&drawing->plot, capacity, pen);
    return (LegendItem){"capacity", pen, SAMPLE_LINE};
}

/* Without it, a run that died early would seem to lie well within the capacity. */
static void draw_need(const Plot *plot, const ReplayPicture *replay) {
    enum { LABEL_GAP = 6 };
    const char *color = color_hex(COLOR_FIRST_SERIES);
    const char *label =
        arena_printf(plot->shapes->arena, "the whole step needs %s %s",
                     replay->needs_at_least ? "at least" : "about", size_text(replay->needed).text);
    plot_level(plot, replay->needed, (Pen){color, .thickness = LINE_THICKNESS, .dashes = {2, 3}});
    draw_text(plot->shapes, PLOT_LEFT + LABEL_GAP, plot_y(plot, replay->needed) - LABEL_GAP, label,
              (Pen){color, .is_bold = true, .has_halo = true});
}

static const Axis *axis_of_events(Arena *arena, const Run *run) {
    Axis *axis = NEW(arena, Axis);
    axis->from = START;
    axis->to = run->workload.end;
    return axis;
}

static void draw_events(const Plot *plot, const ReplayPicture *replay) {
    plot_x_axis(plot);
    if (replay->fails) {
        double x = plot_x_of_time(plot, replay->replayed_until);
        plot_failure_line(plot, x, plot_bottom(plot));
        plot_failure_label(plot, x, "out of memory");
    } else if (replay->crash) {
        double x = plot_x_of_time(plot, replay->crash->event);
        plot_failure_line(plot, x, plot_bottom(plot));
        plot_failure_label(plot, x, "the recorded run died here");
    }
}

void replay_picture(const Picture *picture, const ReplayPicture *replay) {
    Shapes *shapes = picture_begin(picture);
    const Curves *recorded =
        curves_of(shapes->arena, replay->recorded, replay->recorded->workload.end);
    const Curves *replayed = curves_of(shapes->arena, replay->replayed, replay->replayed_until);
    int64_t ceiling = max_i64(recorded->peak_reserved, replayed->peak_reserved);
    ceiling = max_i64(ceiling, replay->needed);
    /* A far larger capacity would flatten the curves. */
    ceiling = replay->capacity / 2 <= ceiling ? max_i64(ceiling, replay->capacity) : ceiling;
    Drawing drawing = {
        {shapes, axis_of_events(shapes->arena, replay->recorded), HEIGHT, timeline_top(ceiling)}};
    plot_y_axis(&drawing.plot);
    LegendItem capacity =
        replay->capacity != UNKNOWN ? draw_capacity(&drawing, replay->capacity) : (LegendItem){0};
    draw_recorded(&drawing, recorded);
    draw_replayed(&drawing, replayed);
    if (capacity.name) {
        add_to_legend(&drawing, capacity, size_rounded_up(replay->capacity));
    }
    if (replay->needed > 0) {
        draw_need(&drawing.plot, replay);
    }
    draw_events(&drawing.plot, replay);
    double bottom = PLOT_TOP + HEIGHT + AXIS_HEIGHT;
    double end = legend_table(shapes, &drawing.legend,
                              replay->fails ? "Peaks, until the replay fails" : "Peaks",
                              plot_legend_corner(&drawing.plot, bottom));
    picture_finish(picture, shapes, fmax(bottom, end), "The recorded and the replayed run");
}
