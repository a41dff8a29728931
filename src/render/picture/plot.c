#include "render/picture/plot.h"

#include "base/units.h"

#include <math.h>

enum {
    TICKS_WANTED = 8,
    NARROWEST_LABELLED_PAUSE = 12,
    /* More would hide the plot, so then all but the last are ticks at its top. */
    MOST_OOM_LINES = 24,
};

double plot_round_step(double least) {
    double rough = fmax(least, 1);
    double power = pow(10, floor(log10(rough)));
    return power * (rough <= power ? 1 : rough <= 2 * power ? 2 : rough <= 5 * power ? 5 : 10);
}

typedef struct {
    const Plot *plot;
    double step;
    double labelled_to; /* where the last label ends */
} Ticks;

static const char *tick_label(const Ticks *ticks, int64_t value) {
    Arena *arena = ticks->plot->shapes->arena;
    if (!ticks->plot->axis->by_time || value == 0) {
        return arena_copy_text(arena, count_text(value).text);
    }
    bool needs_microseconds = ticks->step < 1e3 && (double)value >= 1e6;
    return needs_microseconds
               ? arena_printf(arena, "%s s", decimal_text((double)value / 1e6, 6).text)
               : arena_copy_text(arena, duration_text(value).text);
}

/* The ticks of a stretch that has no pause within it. `to` is not included. */
static void draw_ticks(Ticks *ticks, double from, double to) {
    double first = ceil(fmax(from, 0) / ticks->step);
    for (int i = 0; i <= 2 * TICKS_WANTED && (first + i) * ticks->step < to; i++) {
        int64_t value = (int64_t)((first + i) * ticks->step);
        /* An axis of events has no pauses, so there an event's number passes for its time. */
        double x = plot_x_of_time(ticks->plot, value);
        const char *label = tick_label(ticks, value);
        double half = label_width(label) / 2;
        if (x - half > ticks->labelled_to) {
            draw_rule(ticks->plot->shapes, (Point){x, plot_bottom(ticks->plot)},
                      (Point){x, plot_bottom(ticks->plot) + 4}, (Pen){.opacity = 0.5});
            draw_text(ticks->plot->shapes, x, plot_bottom(ticks->plot) + 17, label,
                      (Pen){.opacity = FAINT, .align = ALIGN_MIDDLE, .role = "sv-tick"});
            ticks->labelled_to = x + half;
        }
    }
}

static int64_t to_three_digits(int64_t number) {
    int64_t unit = 1;
    while (number / unit >= 1000) {
        unit *= 10;
    }
    return (number + unit / 2) / unit * unit;
}

static void draw_pause(const Plot *plot, const Pause *pause) {
    Shapes *shapes = plot->shapes;
    double bottom = plot_bottom(plot);
    double left = plot_x_of_time(plot, pause->from);
    double right = plot_x_of_time(plot, pause->to);
    const char *label = arena_printf(shapes->arena, "%s idle",
                                     duration_text(to_three_digits(pause->to - pause->from)).text);
    Point corners[] = {{left, PLOT_TOP}, {left, bottom}, {right, bottom}, {right, PLOT_TOP}};
    Path outline = path_through(shapes->arena, corners, COUNT_OF(corners));
    draw_area(shapes, outline, (Pen){.opacity = 0.1, .tip = label});
    draw_line(shapes, outline, (Pen){.opacity = 0.5, .dashes = {2, 3}, .role = "sv-pause"});
    if (right - left >= NARROWEST_LABELLED_PAUSE) {
        draw_text(shapes, (left + right) / 2, bottom - 8, label,
                  (Pen){.align = ALIGN_END, .is_vertical = true, .has_halo = true});
    }
}

static void draw_level(Shapes *shapes, double y, double opacity) {
    draw_rule(shapes, (Point){PLOT_LEFT, y + 0.5}, (Point){PLOT_RIGHT, y + 0.5},
              (Pen){.opacity = opacity});
}

void plot_x_axis(const Plot *plot) {
    Shapes *shapes = plot->shapes;
    const Axis *axis = plot->axis;
    double bottom = plot_bottom(plot);
    Ticks ticks = {plot, plot_round_step((axis->to - axis->from) / TICKS_WANTED), PLOT_LEFT - 18};
    draw_level(shapes, bottom, 0.5);
    draw_region(shapes, (Box){PLOT_LEFT, PLOT_TOP, TIMELINE_COLUMNS, bottom - PLOT_TOP},
                (Pen){.role = "sv-plot"});
    double from = axis->from;
    double skipped = 0;
    for (size_t i = 0; i < axis->clock.pauses.count; i++) {
        const Pause *pause = &axis->clock.pauses.items[i];
        draw_ticks(&ticks, from, (double)pause->from + 1);
        draw_pause(plot, pause);
        from = (double)pause->to;
        skipped += (double)(pause->to - pause->from - axis->clock.pause_width);
    }
    draw_ticks(&ticks, from, axis->to + skipped);
    draw_text(shapes, PLOT_LEFT - 22, bottom + 17, axis->by_time ? "time" : "event",
              (Pen){.opacity = FAINT, .align = ALIGN_END});
}

void plot_failure_line(const Plot *plot, double x, double bottom) {
    draw_rule(plot->shapes, (Point){x, PLOT_TOP - 6}, (Point){x, bottom},
              (Pen){FAILURE_COLOR, .thickness = 1.5});
}

void plot_failure_label(const Plot *plot, double x, const char *label) {
    double half = label_width(label) / 2;
    draw_text(plot->shapes, fmin(fmax(x, PLOT_LEFT + half), PLOT_RIGHT - half), PLOT_TOP - 11,
              label, (Pen){FAILURE_COLOR, .align = ALIGN_MIDDLE, .is_bold = true});
}

void plot_ooms(const Plot *plot, const OomVec *ooms) {
    double x = -1;
    for (size_t i = 0; i < ooms->count; i++) {
        double next = plot_x_of_moment(plot, (Moment)ooms->items[i].event);
        bool is_last = i + 1 == ooms->count;
        if (next - x >= 3 || is_last) {
            x = next;
            bool is_full = is_last || ooms->count <= MOST_OOM_LINES;
            plot_failure_line(plot, x, is_full ? plot_bottom(plot) : PLOT_TOP + 2);
        }
    }
    if (ooms->count > 0) {
        const char *label = ooms->count == 1
                                ? "out of memory"
                                : arena_printf(plot->shapes->arena, "out of memory, %s",
                                               counted((int64_t)ooms->count, "time").text);
        plot_failure_label(plot, x, label);
    }
}

void plot_y_axis(const Plot *plot) {
    Shapes *shapes = plot->shapes;
    int64_t step = 1;
    while ((double)plot->top / (double)step > plot->height / 36.0) {
        step *= 2;
    }
    for (int64_t bytes = 0; (double)bytes <= (double)plot->top; bytes += step) {
        double y = round(plot_y(plot, bytes));
        draw_level(shapes, y, 0.1);
        draw_text(shapes, PLOT_LEFT - 7, y + 4, tick_size_text(bytes).text,
                  (Pen){.opacity = FAINT, .align = ALIGN_END});
    }
}

Path plot_steps(const Plot *plot, const int64_t *bytes, int count, double left, double right) {
    Arena *arena = plot->shapes->arena;
    Path path = {0};
    for (int i = 0; i < count; i++) {
        Point point = {left + (right - left) * i / count, round(plot_y(plot, bytes[i]) * 2) / 2};
        if (i == 0) {
            VEC_PUSH(arena, &path, point);
        } else if (point.y != VEC_LAST(&path).y) {
            Point corner = {point.x, VEC_LAST(&path).y};
            VEC_PUSH(arena, &path, corner);
            VEC_PUSH(arena, &path, point);
        }
    }
    if (count > 0) {
        Point end = {right, VEC_LAST(&path).y};
        VEC_PUSH(arena, &path, end);
    }
    return path;
}

Path plot_series(const Plot *plot, const Series *series, int columns) {
    return plot_steps(plot, series->bytes, columns, PLOT_LEFT, plot_x(plot, columns));
}

void plot_area(const Plot *plot, Path path, Pen pen) {
    if (path.count == 0) {
        return;
    }
    Arena *arena = plot->shapes->arena;
    Path outline = path_through(arena, path.items, path.count);
    VEC_PUSH(arena, &outline, (Point){VEC_LAST(&path).x, plot_bottom(plot)});
    VEC_PUSH(arena, &outline, (Point){path.items[0].x, plot_bottom(plot)});
    draw_area(plot->shapes, outline, pen);
}

void plot_level(const Plot *plot, int64_t bytes, Pen pen) {
    double y = plot_y(plot, bytes);
    draw_rule(plot->shapes, (Point){PLOT_LEFT, y}, (Point){PLOT_RIGHT, y}, pen);
}

Point plot_legend_corner(const Plot *plot, double bottom) {
    return plot->shapes->width > SIDE_LEFT ? (Point){SIDE_LEFT, PLOT_TOP - 10}
                                           : (Point){PLOT_LEFT, bottom + 8};
}
