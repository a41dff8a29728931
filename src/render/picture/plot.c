#include "render/picture/plot.h"

#include "base/units.h"

#include <math.h>

enum { TICKS_WANTED = 8 };

/* 1, 2 or 5 times a power of ten. */
static double round_step(double range) {
    double rough = fmax(range / TICKS_WANTED, 1);
    double power = pow(10, floor(log10(rough)));
    return power * (rough <= power ? 1 : rough <= 2 * power ? 2 : rough <= 5 * power ? 5 : 10);
}

void plot_x_axis(Out *out, const Axis *axis, double bottom) {
    double step = round_step(axis->to - axis->from);
    out_format(out, "<path stroke=\"currentColor\" opacity=\"0.5\" d=\"M%d %gH%d\"/>", PLOT_LEFT,
               bottom + 0.5, PLOT_RIGHT);
    double first = ceil(fmax(axis->from, 0) / step);
    for (int i = 0; i <= 2 * TICKS_WANTED && (first + i) * step < axis->to; i++) {
        double value = (first + i) * step;
        double x = PLOT_LEFT + (value - axis->from) / (axis->to - axis->from) * TIMELINE_COLUMNS;
        ShortText label =
            axis->by_time && value > 0 ? duration_text((int64_t)value) : count_text((int64_t)value);
        out_format(out, "<path stroke=\"currentColor\" opacity=\"0.5\" d=\"M%g %gv4\"/>", x,
                   bottom);
        svg_text(out, x, bottom + 17, FAINT ALIGN_MIDDLE, label.text);
    }
    svg_text(out, PLOT_LEFT - 22, bottom + 17, FAINT ALIGN_END, axis->by_time ? "time" : "event");
}

void plot_ooms(Out *out, const Axis *axis, const OomVec *ooms, double bottom) {
    double x = -1;
    for (size_t i = 0; i < ooms->count; i++) {
        double next = PLOT_LEFT + axis_column_of_moment(axis, (Moment)ooms->items[i].event);
        if (next - x >= 3) {
            x = next;
            out_format(out, "<path stroke=\"#e23c48\" stroke-width=\"1.5\" d=\"M%g %dV%g\"/>", x,
                       PLOT_TOP - 6, bottom);
        }
    }
    if (ooms->count > 0) {
        const char *label = ooms->count == 1
                                ? "out of memory"
                                : arena_printf(out->arena, "out of memory, %s",
                                               counted((int64_t)ooms->count, "time").text);
        double half = svg_text_width(label) / 2;
        svg_text(out, fmin(fmax(x, PLOT_LEFT + half), PLOT_RIGHT - half), PLOT_TOP - 11,
                 BOLD ALIGN_MIDDLE " fill=\"#e23c48\"", label);
    }
}
