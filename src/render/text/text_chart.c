#include "render/text/text_chart.h"

#include "base/text.h"
#include "base/units.h"
#include "render/write/document.h"
#include "view/outline.h"

#include <math.h>

enum {
    SCALE_WIDTH = 10,
    MARGIN = SCALE_WIDTH + 2, /* the scale, a space and the axis */
    STEPS_IN_A_ROW = 8,
    FEWEST_COLUMNS = 16,
    /* Fits a pull request's comment, and a terminal of 80 that a pipe ends in. */
    COLUMNS_OFF_TERMINAL = 60,
    MOST_COLUMNS = OUTLINE_COLUMNS / 2,
};

typedef struct {
    Out *out;
    const DeviceSummary *device;
    size_t columns;
} Plot;

static size_t column_of(const Plot *plot, int64_t event) {
    return outline_column(plot->device, event) * plot->columns / OUTLINE_COLUMNS;
}

/* The label goes to the right of its mark, or to the left, or is left out, as there is room. */
static void write_mark(const Plot *plot, int64_t event, Style style, const char *mark,
                       const char *label) {
    Out *out = plot->out;
    size_t column = column_of(plot, event);
    size_t width = utf8_count(label) + 1;
    if (column + 1 + width <= plot->columns) {
        mark = arena_printf(out->arena, "%s %s", mark, label);
        out_spaces(out, MARGIN + column);
    } else if (width <= MARGIN + column) {
        mark = arena_printf(out->arena, "%s %s", label, mark);
        out_spaces(out, MARGIN + column - width);
    } else {
        out_spaces(out, MARGIN + column);
    }
    document_styled(out, style, mark);
    out_raw(out, "\n");
}

/* A column shows the highest of its moments, so no spike is lost. */
static void measure_columns(const TextChart *chart, size_t columns, int64_t *steps) {
    double peak = (double)chart->device->peak.bytes[MEASURE_ALLOCATED];
    double top = peak / (double)max_i64(chart->ceiling, 1) * (double)(chart->rows * STEPS_IN_A_ROW);
    for (size_t i = 0; i < OUTLINE_COLUMNS; i++) {
        uint8_t height = chart->outline->heights[i];
        int64_t *column = &steps[i * columns / OUTLINE_COLUMNS];
        *column = max_i64(*column, max_i64(llround(top * height / OUTLINE_TOP), height > 0));
    }
}

static void write_bars(const Plot *plot, const TextChart *chart) {
    static const char *const bars[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    int64_t steps[MOST_COLUMNS] = {0};
    measure_columns(chart, plot->columns, steps);
    for (size_t row = chart->rows; row-- > 0;) {
        int64_t below = (int64_t)row * STEPS_IN_A_ROW;
        bool is_top = row + 1 == chart->rows;
        out_format(plot->out, "%*s %s", SCALE_WIDTH, is_top ? size_text(chart->ceiling).text : "",
                   is_top ? "┐" : "│");
        size_t end = plot->columns;
        while (end > 0 && steps[end - 1] <= below) {
            end--;
        }
        for (size_t column = 0; column < end; column++) {
            out_raw(plot->out, bars[clamp_i64(steps[column] - below, 0, STEPS_IN_A_ROW)]);
        }
        out_raw(plot->out, "\n");
    }
}

static void write_axis(const Plot *plot) {
    const DeviceSummary *device = plot->device;
    bool has_oom[MOST_COLUMNS] = {false};
    for (size_t i = 0; i < device->ooms.count; i++) {
        has_oom[column_of(plot, device->ooms.items[i].event)] = true;
    }
    out_format(plot->out, "%*s └", SCALE_WIDTH, "0");
    for (size_t column = 0; column < plot->columns; column++) {
        out_raw(plot->out, has_oom[column] ? "x" : "─");
    }
    out_raw(plot->out, "\n");
}

static void write_oom_mark(const Plot *plot) {
    const OomVec *ooms = &plot->device->ooms;
    const Oom *crash = device_crash(plot->device);
    if (crash) {
        write_mark(plot, crash->event, STYLE_BAD, "▲", "out of memory");
    } else if (ooms->count > 0) {
        const char *label = arena_printf(plot->out->arena, "%s, survived",
                                         counted((int64_t)ooms->count, "OOM").text);
        write_mark(plot, VEC_LAST(ooms).event, STYLE_CAUTION, "▲", label);
    }
}

static bool is_marked(const DeviceSummary *device, int64_t event) {
    const OomVec *ooms = &device->ooms;
    return event == device->peak_event || (ooms->count > 0 && event == VEC_LAST(ooms).event);
}

static void write_event_range(const Plot *plot) {
    const DeviceSummary *device = plot->device;
    Out *out = plot->out;
    const char *first = arena_printf(out->arena, "event %s", count_text(device->first_event).text);
    ShortText last = count_text(device->first_event + device->events - 1);
    int room = (int)plot->columns - (int)utf8_count(first) - 1;
    out_spaces(out, MARGIN);
    document_styled(out, STYLE_FAINT,
                    arena_printf(out->arena, "%s %*s", first, room > 0 ? room : 0, last.text));
    out_raw(out, "\n");
}

void text_chart(Out *out, const TextChart *chart) {
    const DeviceSummary *device = chart->device;
    Plot plot = {out, device, COLUMNS_OFF_TERMINAL};
    if (out->columns > 0) {
        plot.columns =
            (size_t)clamp_i64((int64_t)out->columns - MARGIN, FEWEST_COLUMNS, MOST_COLUMNS);
    }
    write_mark(
        &plot, device->peak_event, STYLE_BOLD, "▼",
        arena_printf(out->arena, "peak %s", size_text(device->peak.bytes[MEASURE_ALLOCATED]).text));
    write_bars(&plot, chart);
    write_axis(&plot);
    write_oom_mark(&plot);
    if (chart->closeup && !is_marked(device, chart->closeup->event)) {
        write_mark(&plot, chart->closeup->event, STYLE_PLAIN, "▲", "shown below");
    }
    write_event_range(&plot);
}
