#include "render/picture/timeline_picture.h"

#include "base/units.h"
#include "render/picture/period_lanes.h"

#include <math.h>

enum { MOST_STRIPES = 1500, RANGE_LANES = 3, LEGEND_VALUE_WIDTH = 72 };

typedef struct {
    Out *out;
    Arena *arena;
    const TimelinePicture *timeline;
    const DeviceStudy *device;
    double bottom;
    Scale scale;
    PeriodLanes lanes;
} Drawing;

int64_t timeline_ceiling(const Holdings *holdings) {
    const DeviceStudy *device = holdings->device;
    return max_i64(holdings_highest(holdings, device->window).bytes,
                   device->summary->peak.bytes[MEASURE_RESERVED]);
}

int64_t timeline_top(int64_t ceiling) {
    /* The headroom is for the peak's label. */
    return (int64_t)ceil((double)max_i64(ceiling, 1) * 1.08);
}

static double y_of(const Drawing *drawing, int64_t bytes) {
    return scale_y(drawing->scale, bytes);
}

static void fill_column(const Drawing *drawing, Canvas *canvas, Color color, size_t column,
                        int64_t from, int64_t to) {
    double top = round(y_of(drawing, to) * 2) / 2;
    double bottom = round(y_of(drawing, from) * 2) / 2;
    canvas_fill(canvas, color, (Box){(double)(PLOT_LEFT + column), top, 1, bottom - top});
}

static void write_canvas(const Drawing *drawing, const Canvas *canvas, ImageKind image) {
    canvas_write(drawing->out, canvas,
                 (Box){PLOT_LEFT, PLOT_TOP, TIMELINE_COLUMNS, drawing->timeline->height}, image);
}

static void draw_bands(const Drawing *drawing, ImageKind image) {
    const Bands *bands = drawing->timeline->bands;
    Series *tops = timeline_bands(drawing->arena, drawing->timeline->axis, bands);
    Canvas canvas = {.arena = drawing->arena};
    for (size_t band = 0; band < bands->bands.count; band++) {
        for (size_t column = 0; column < TIMELINE_COLUMNS; column++) {
            int64_t below = band > 0 ? tops[band - 1].bytes[column] : 0;
            tops[band].bytes[column] += below;
            if (image == IMAGE_PNG) {
                fill_column(drawing, &canvas, bands->bands.items[band].color, column, below,
                            tops[band].bytes[column]);
            }
        }
    }
    if (image == IMAGE_PNG) {
        write_canvas(drawing, &canvas, image);
        return;
    }
    /* Each band is filled down to the axis and then painted over, which leaves no seams. */
    for (size_t band = bands->bands.count; band-- > 0;) {
        out_format(drawing->out, "<path fill=\"%s\" d=\"",
                   color_hex(bands->bands.items[band].color));
        plot_series(drawing->out, drawing->scale, &tops[band], TIMELINE_COLUMNS);
        out_format(drawing->out, "V%gH%dz\"/>", drawing->bottom, PLOT_LEFT);
    }
}

static void draw_stripes(const Drawing *drawing, ImageKind image) {
    const Axis *axis = drawing->timeline->axis;
    IndexVec stripes = timeline_stripes(drawing->arena, axis, MOST_STRIPES);
    Series *filled = NEW(drawing->arena, Series);
    Canvas canvas = {.arena = drawing->arena};
    Sampler sampler = axis_sampler(axis);
    /* A hairline is left between stripes that are thick enough to spare it. */
    int64_t hairline = (int64_t)((double)drawing->scale.top / drawing->timeline->height / 2);
    for (size_t i = 0; i < stripes.count; i++) {
        Holding block = holding_at(&axis->holdings, stripes.items[i]);
        Color color = color_of_allocation(drawing->timeline->bands, stripes.items[i]);
        int64_t thickness = block.size > 4 * hairline ? block.size - hairline : block.size;
        SampleRange alive = sampler_range(&sampler, block.born, block.freed);
        for (size_t column = alive.first; column < alive.end; column++) {
            fill_column(drawing, &canvas, color, column, filled->bytes[column],
                        filled->bytes[column] + thickness);
            filled->bytes[column] += block.size;
        }
    }
    for (size_t column = 0; column < TIMELINE_COLUMNS; column++) {
        fill_column(drawing, &canvas, COLOR_MIXED, column, filled->bytes[column],
                    holdings_total(&axis->holdings, axis->samples[column]));
    }
    write_canvas(drawing, &canvas, image);
}

static void draw_reserved(const Drawing *drawing) {
    out_raw(drawing->out, "<path class=\"sv-reserved\" fill=\"none\" stroke=\"currentColor\" "
                          "stroke-dasharray=\"5 3\" "
                          "opacity=\"0.8\" d=\"");
    plot_series(drawing->out, drawing->scale,
                timeline_reserved(drawing->arena, drawing->timeline->axis), TIMELINE_COLUMNS);
    out_raw(drawing->out, "\"/>");
}

static void draw_peak(const Drawing *drawing) {
    Level peak = holdings_highest(&drawing->timeline->axis->holdings, drawing->device->window);
    double x = PLOT_LEFT + axis_column_of_moment(drawing->timeline->axis, peak.moment);
    double y = y_of(drawing, peak.bytes);
    const char *label = arena_printf(drawing->arena, "peak %s", size_text(peak.bytes).text);
    bool fits_right = x + 12 + svg_text_width(label) < PLOT_RIGHT;
    out_format(drawing->out, "<path class=\"sv-point\" d=\"M%g %gl-5 -8h10z\"/>", x, y - 1);
    /* Keep the label off the reserved line. */
    double reserved_y = y_of(drawing, max_i64(run_reserved(drawing->device->run, peak.moment), 0));
    double label_y = y - reserved_y > 0 && y - reserved_y < 18 ? reserved_y - 5 : y - 4;
    svg_text(drawing->out, fits_right ? x + 9 : x - 9, label_y,
             fits_right ? HALO BOLD : HALO BOLD ALIGN_END, label);
}

static double ranges_top(const Drawing *drawing) {
    return drawing->bottom + AXIS_HEIGHT + period_lanes_height(&drawing->lanes);
}

/* Nested and overlapping ranges go in the lanes below. Returns the number of lanes used. With no
 * `out`, only counts them. */
static int draw_ranges(const Drawing *drawing, Out *out) {
    const Ranges *ranges = &drawing->device->ranges;
    const Axis *axis = drawing->timeline->axis;
    double lane_ends[RANGE_LANES] = {0};
    int lanes_used = 0;
    for (size_t i = 0; i < ranges->annotations.count && axis->by_time; i++) {
        const Range *range = &ranges->annotations.items[i];
        int64_t origin = recorded_event(drawing->device->recording, 0).time_us;
        double left = axis_column_of_time(axis, range->start_us - origin);
        double width = fmax(axis_column_of_time(axis, range->end_us - origin) - left, 2);
        int lane = 0;
        while (lane < RANGE_LANES && lane_ends[lane] > left + 1) {
            lane++;
        }
        /* A sliver that merely crowds its neighbour does not earn a lane. */
        if (lane == RANGE_LANES || (lane > 0 && width < 4 && lane_ends[lane - 1] < left + 4)) {
            continue;
        }
        lane_ends[lane] = left + width;
        lanes_used = lane < lanes_used ? lanes_used : lane + 1;
        double y = ranges_top(drawing) + lane * LANE_HEIGHT;
        if (out) {
            out_format(out,
                       "<rect x=\"%g\" y=\"%g\" width=\"%g\" height=\"%d\" "
                       "opacity=\"0.2\"><title>%s</title></rect>",
                       PLOT_LEFT + left, y, fmax(width - 1, 2), LANE_HEIGHT - 2,
                       svg_fit(drawing->arena, range->name, 400));
            svg_text(out, PLOT_LEFT + left + 4, y + 11.5,
                     arena_printf(drawing->arena, " data-room=\"%d\"", (int)width),
                     svg_fit(drawing->arena, range->name, width - 6));
        }
    }
    if (out && lanes_used > 0) {
        lane_title(out, ranges_top(drawing), "ranges");
    }
    return lanes_used;
}

static void draw_legend_row(const Drawing *drawing, double y, const char *name, int64_t bytes) {
    double room = PICTURE_WIDTH - SIDE_LEFT - LEGEND_VALUE_WIDTH - 12;
    svg_text(drawing->out, SIDE_LEFT + 17, y, "", svg_fit_name(drawing->arena, name, room));
    svg_text(drawing->out, PICTURE_WIDTH - 2, y, ALIGN_END, size_text(bytes).text);
}

static void draw_legend(const Drawing *drawing) {
    static const char *const subjects[] = {"allocated", "never freed", "in segments"};
    const TimelinePicture *timeline = drawing->timeline;
    const Holdings *holdings = &timeline->axis->holdings;
    Out *out = drawing->out;
    double y = PLOT_TOP + 4;
    svg_text(out, SIDE_LEFT, y, FAINT,
             arena_printf(drawing->arena, "At %s",
                          holdings_moment_name(drawing->arena, holdings, timeline->focus)));
    if (drawing->device->run->knows[MEASURE_RESERVED]) {
        y += LINE_HEIGHT;
        out_format(out, "<path stroke=\"currentColor\" stroke-dasharray=\"5 2\" d=\"M%d %gh12\"/>",
                   SIDE_LEFT, y - 4.5);
        draw_legend_row(drawing, y, "reserved",
                        run_reserved(drawing->device->run, timeline->focus));
    }
    y += LINE_HEIGHT;
    out_raw(out, "<g" BOLD ">");
    draw_legend_row(drawing, y, subjects[holdings->subject],
                    holdings_total(holdings, timeline->focus));
    out_raw(out, "</g>");
    for (size_t i = timeline->bands->bands.count; i-- > 0;) {
        const Band *band = &timeline->bands->bands.items[i];
        y += LINE_HEIGHT;
        svg_swatch(out, SIDE_LEFT, y, band->color);
        draw_legend_row(drawing, y, band->name, band->bytes);
    }
    if (timeline->by_allocation) {
        y += LINE_HEIGHT;
        svg_swatch(out, SIDE_LEFT, y, COLOR_MIXED);
        svg_text(out, SIDE_LEFT + 17, y, "", "allocations too small to draw");
    }
    period_lanes_key(out, &drawing->lanes, fmax(y + LINE_HEIGHT + 4, ranges_top(drawing) - 5));
}

void timeline_picture(const Picture *picture, const TimelinePicture *timeline) {
    const DeviceStudy *device = timeline->axis->holdings.device;
    int64_t ceiling = max_i64(timeline->ceiling, timeline_ceiling(&timeline->axis->holdings));
    Drawing drawing = {
        picture->out, arena_new(picture->out->arena), timeline,
        device,       PLOT_TOP + timeline->height,    {timeline->height, timeline_top(ceiling)}};
    drawing.lanes = period_lanes_new(drawing.arena, timeline->axis);
    double height = ranges_top(&drawing) + draw_ranges(&drawing, NULL) * LANE_HEIGHT;
    double legend_height = PLOT_TOP + LINE_HEIGHT * (double)(timeline->bands->bands.count + 5);
    svg_open(picture, fmax(height, legend_height), "Memory over time");
    plot_y_axis(picture->out, drawing.scale);
    out_raw(picture->out, "<g class=\"sv-fill\" shape-rendering=\"crispEdges\">");
    if (timeline->by_allocation) {
        draw_stripes(&drawing, picture->image);
    } else {
        draw_bands(&drawing, picture->image);
    }
    out_raw(picture->out, "</g>");
    if (device->run->knows[MEASURE_RESERVED]) {
        draw_reserved(&drawing);
    }
    plot_x_axis(picture->out, timeline->axis, drawing.bottom);
    period_lanes_draw(picture->out, &drawing.lanes, drawing.bottom + AXIS_HEIGHT);
    draw_ranges(&drawing, picture->out);
    plot_ooms(picture->out, timeline->axis, &device->summary->ooms, drawing.bottom);
    draw_peak(&drawing);
    draw_legend(&drawing);
    svg_close(picture);
    arena_free(drawing.arena);
}
