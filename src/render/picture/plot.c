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
    Out *out;
    const Axis *axis;
    double bottom;
    double step;
    double labelled_to; /* where the last label ends */
} Ticks;

static const char *tick_label(const Ticks *ticks, int64_t value) {
    Arena *arena = ticks->out->arena;
    if (!ticks->axis->by_time || value == 0) {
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
        double x = PLOT_LEFT + axis_column_of_time(ticks->axis, value);
        const char *label = tick_label(ticks, value);
        double half = svg_text_width(label) / 2;
        if (x - half > ticks->labelled_to) {
            out_format(ticks->out, "<path stroke=\"currentColor\" opacity=\"0.5\" d=\"M%g %gv4\"/>",
                       x, ticks->bottom);
            svg_text(ticks->out, x, ticks->bottom + 17, " class=\"sv-tick\"" FAINT ALIGN_MIDDLE,
                     label);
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

static void draw_pause(Out *out, const Axis *axis, const Pause *pause, double bottom) {
    double left = PLOT_LEFT + axis_column_of_time(axis, pause->from);
    double right = PLOT_LEFT + axis_column_of_time(axis, pause->to);
    const char *label = arena_printf(out->arena, "%s idle",
                                     duration_text(to_three_digits(pause->to - pause->from)).text);
    out_format(out,
               "<path class=\"sv-pause\" fill-opacity=\"0.1\" stroke=\"currentColor\" "
               "stroke-opacity=\"0.5\" stroke-dasharray=\"2 3\" d=\"M%g %dV%gH%gV%d\">"
               "<title>%s</title></path>",
               left, PLOT_TOP, bottom, right, PLOT_TOP, label);
    if (right - left >= NARROWEST_LABELLED_PAUSE) {
        svg_text(out, (left + right) / 2, bottom - 8,
                 HALO ALIGN_END " writing-mode=\"vertical-rl\"", label);
    }
}

void plot_x_axis(Out *out, const Axis *axis, double bottom) {
    Ticks ticks = {out, axis, bottom, plot_round_step((axis->to - axis->from) / TICKS_WANTED),
                   PLOT_LEFT - 18};
    out_format(out, "<path stroke=\"currentColor\" opacity=\"0.5\" d=\"M%d %gH%d\"/>", PLOT_LEFT,
               bottom + 0.5, PLOT_RIGHT);
    out_format(
        out, "<rect class=\"sv-plot\" x=\"%d\" y=\"%d\" width=\"%d\" height=\"%g\" fill=\"none\"/>",
        PLOT_LEFT, PLOT_TOP, TIMELINE_COLUMNS, bottom - PLOT_TOP);
    double from = axis->from;
    double skipped = 0;
    for (size_t i = 0; i < axis->clock.pauses.count; i++) {
        const Pause *pause = &axis->clock.pauses.items[i];
        draw_ticks(&ticks, from, (double)pause->from + 1);
        draw_pause(out, axis, pause, bottom);
        from = (double)pause->to;
        skipped += (double)(pause->to - pause->from - axis->clock.pause_width);
    }
    draw_ticks(&ticks, from, axis->to + skipped);
    svg_text(out, PLOT_LEFT - 22, bottom + 17, FAINT ALIGN_END, axis->by_time ? "time" : "event");
}

void plot_failure_line(Out *out, double x, double bottom) {
    out_format(out, "<path stroke=\"" FAILURE_COLOR "\" stroke-width=\"1.5\" d=\"M%g %dV%g\"/>", x,
               PLOT_TOP - 6, bottom);
}

void plot_failure_label(Out *out, double x, const char *label) {
    double half = svg_text_width(label) / 2;
    svg_text(out, fmin(fmax(x, PLOT_LEFT + half), PLOT_RIGHT - half), PLOT_TOP - 11,
             BOLD ALIGN_MIDDLE " fill=\"" FAILURE_COLOR "\"", label);
}

void plot_ooms(Out *out, const Axis *axis, const OomVec *ooms, double bottom) {
    double x = -1;
    for (size_t i = 0; i < ooms->count; i++) {
        double next = PLOT_LEFT + axis_column_of_moment(axis, (Moment)ooms->items[i].event);
        bool is_last = i + 1 == ooms->count;
        if (next - x >= 3 || is_last) {
            x = next;
            bool is_full = is_last || ooms->count <= MOST_OOM_LINES;
            plot_failure_line(out, x, is_full ? bottom : PLOT_TOP + 2);
        }
    }
    if (ooms->count > 0) {
        const char *label = ooms->count == 1
                                ? "out of memory"
                                : arena_printf(out->arena, "out of memory, %s",
                                               counted((int64_t)ooms->count, "time").text);
        plot_failure_label(out, x, label);
    }
}

void plot_y_axis(Out *out, Scale scale) {
    int64_t step = 1;
    while ((double)scale.top / (double)step > scale.height / 36.0) {
        step *= 2;
    }
    for (int64_t bytes = 0; (double)bytes <= (double)scale.top; bytes += step) {
        double y = round(scale_y(scale, bytes));
        out_format(out, "<path stroke=\"currentColor\" opacity=\"0.1\" d=\"M%d %gH%d\"/>",
                   PLOT_LEFT, y + 0.5, PLOT_RIGHT);
        svg_text(out, PLOT_LEFT - 7, y + 4, FAINT ALIGN_END, tick_size_text(bytes).text);
    }
}

void plot_series(Out *out, Scale scale, const Series *series, int columns) {
    double y = NAN;
    for (int column = 0; column < columns; column++) {
        double next = round(scale_y(scale, series->bytes[column]) * 2) / 2;
        if (column == 0) {
            out_format(out, "M%d %g", PLOT_LEFT, next);
        } else if (next != y) {
            out_format(out, "H%dV%g", PLOT_LEFT + column, next);
        }
        y = next;
    }
    out_format(out, "H%d", PLOT_LEFT + columns);
}
