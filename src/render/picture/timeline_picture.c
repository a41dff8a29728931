#include "render/picture/timeline_picture.h"

#include "base/units.h"
#include "render/picture/completion_plot.h"
#include "render/picture/period_lanes.h"

#include <math.h>

enum { MOST_STRIPES = 1500, RANGE_LANES = 3 };

typedef struct {
    Shapes *shapes;
    Arena *arena;
    const TimelinePicture *timeline;
    const DeviceStudy *device;
    const Plot *plot;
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

static void fill_column(const Drawing *drawing, Canvas *canvas, Color color, size_t column,
                        int64_t from, int64_t to) {
    double top = round(plot_y(drawing->plot, to) * 2) / 2;
    double bottom = round(plot_y(drawing->plot, from) * 2) / 2;
    double left = plot_x(drawing->plot, (double)column);
    double right = plot_x(drawing->plot, (double)column + 1);
    canvas_fill(canvas, color, (Box){left, top, right - left, bottom - top});
}

/* Crisp edges would drop the spikes of columns that are narrower than a pixel. */
static Pen data_pen(const Drawing *drawing, const char *color) {
    return (Pen){color, .is_data = true, .is_crisp = drawing->plot->beyond == 0};
}

static void draw_columns(const Drawing *drawing, Canvas canvas) {
    Box plot = {PLOT_LEFT, PLOT_TOP, TIMELINE_COLUMNS, drawing->timeline->height};
    draw_canvas(drawing->shapes, canvas, plot, data_pen(drawing, NULL));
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
        draw_columns(drawing, canvas);
        return;
    }
    /* Each band is filled down to the axis and then painted over, which leaves no seams. */
    for (size_t band = bands->bands.count; band-- > 0;) {
        Path top = plot_series(drawing->plot, &tops[band], TIMELINE_COLUMNS);
        plot_area(drawing->plot, top, data_pen(drawing, color_hex(bands->bands.items[band].color)));
    }
}

static void draw_stripes(const Drawing *drawing) {
    const Axis *axis = drawing->timeline->axis;
    IndexVec stripes = timeline_stripes(drawing->arena, axis, MOST_STRIPES);
    Series *filled = NEW(drawing->arena, Series);
    Canvas canvas = {.arena = drawing->arena};
    Sampler sampler = axis_sampler(axis);
    /* A hairline is left between stripes that are thick enough to spare it. */
    int64_t hairline = (int64_t)((double)drawing->plot->top / drawing->timeline->height / 2);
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
    draw_columns(drawing, canvas);
}

static void draw_reserved(const Drawing *drawing) {
    const Series *reserved = timeline_reserved(drawing->arena, drawing->timeline->axis);
    draw_line(drawing->shapes, plot_series(drawing->plot, reserved, TIMELINE_COLUMNS),
              (Pen){.opacity = 0.8, .dashes = {5, 3}, .role = "sv-reserved"});
}

static void draw_peak(const Drawing *drawing) {
    Level peak = holdings_highest(&drawing->timeline->axis->holdings, drawing->device->window);
    double x = plot_x_of_moment(drawing->plot, peak.moment);
    double y = plot_y(drawing->plot, peak.bytes);
    const char *label = arena_printf(drawing->arena, "peak %s", size_text(peak.bytes).text);
    bool fits_right = x + 12 + label_width(label) < plot_x(drawing->plot, TIMELINE_COLUMNS);
    Point arrow[] = {{x, y - 1}, {x - 5, y - 9}, {x + 5, y - 9}};
    draw_area(drawing->shapes, path_through(drawing->arena, arrow, COUNT_OF(arrow)),
              (Pen){.role = "sv-point"});
    /* Keep the label off the reserved line. */
    double reserved_y =
        plot_y(drawing->plot, max_i64(run_reserved(drawing->device->run, peak.moment), 0));
    double label_y = y - reserved_y > 0 && y - reserved_y < 18 ? reserved_y - 5 : y - 4;
    draw_text(
        drawing->shapes, fits_right ? x + 9 : x - 9, label_y, label,
        (Pen){.align = fits_right ? ALIGN_START : ALIGN_END, .is_bold = true, .has_halo = true});
}

static double ranges_top(const Drawing *drawing) {
    return plot_bottom(drawing->plot) + AXIS_HEIGHT + period_lanes_height(&drawing->lanes);
}

/* Nested and overlapping ranges go in the lanes below. Returns the number of lanes used. */
static int draw_ranges(const Drawing *drawing) {
    const Ranges *ranges = &drawing->device->ranges;
    const Axis *axis = drawing->timeline->axis;
    double lane_ends[RANGE_LANES] = {0};
    int lanes_used = 0;
    for (size_t i = 0; i < ranges->annotations.count && axis->by_time; i++) {
        const Range *range = &ranges->annotations.items[i];
        int64_t origin = recorded_event(drawing->device->recording, 0).time_us;
        double left = plot_x_of_time(drawing->plot, range->start_us - origin);
        double width = fmax(plot_x_of_time(drawing->plot, range->end_us - origin) - left, 2);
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
        draw_box(drawing->shapes, (Box){left, y, fmax(width - 1, 2), LANE_HEIGHT - 2},
                 (Pen){.opacity = 0.2, .tip = fit_text(drawing->arena, range->name, 400)});
        draw_text(drawing->shapes, left + 4, y + 11.5,
                  fit_text(drawing->arena, range->name, width - 6), (Pen){.room = width});
    }
    if (lanes_used > 0) {
        lane_title(drawing->shapes, ranges_top(drawing), "ranges");
    }
    return lanes_used;
}

static Legend make_legend(const Drawing *drawing) {
    static const char *const subjects[] = {"allocated", "never freed", "in segments"};
    const TimelinePicture *timeline = drawing->timeline;
    const Holdings *holdings = &timeline->axis->holdings;
    Arena *arena = drawing->arena;
    Legend legend = {0};
    if (drawing->device->run->knows[MEASURE_RESERVED]) {
        int64_t reserved = run_reserved(drawing->device->run, timeline->focus);
        VEC_PUSH(arena, &legend,
                 (LegendItem){
                     "reserved", {.dashes = {5, 3}}, SAMPLE_LINE, legend_figure(arena, reserved)});
    }
    VEC_PUSH(arena, &legend,
             (LegendItem){subjects[holdings->subject], .sample = SAMPLE_NONE,
                          legend_figure(arena, holdings_total(holdings, timeline->focus))});
    for (size_t i = timeline->bands->bands.count; i-- > 0;) {
        const Band *band = &timeline->bands->bands.items[i];
        VEC_PUSH(arena, &legend,
                 (LegendItem){band->name, palette_pen(band->color),
                              .figure = legend_figure(arena, band->bytes)});
    }
    if (timeline->by_allocation) {
        VEC_PUSH(arena, &legend,
                 (LegendItem){"allocations too small to draw", palette_pen(COLOR_MIXED)});
    }
    return legend;
}

/* `bottom` is that of the lanes. Returns that of the whole picture. */
static double draw_legend(const Drawing *drawing, double bottom) {
    const TimelinePicture *timeline = drawing->timeline;
    Legend legend = make_legend(drawing);
    Legend phases = period_lanes_legend(drawing->arena, &drawing->lanes);
    const char *moment =
        holdings_moment_name(drawing->arena, &timeline->axis->holdings, timeline->focus);
    Point corner = plot_legend_corner(drawing->plot, bottom);
    double end = legend_table(drawing->shapes, &legend,
                              arena_printf(drawing->arena, "At %s", moment), corner);
    /* Beside the plot, the phases' colours stand level with their lane. */
    corner.y = fmax(end + 4, ranges_top(drawing) - LINE_HEIGHT);
    return fmax(bottom, legend_flow(drawing->shapes, &phases, corner));
}

static Plot plot_of(Shapes *shapes, const TimelinePicture *timeline) {
    const CompletionView *completion = timeline->completion;
    int64_t ceiling = max_i64(timeline->ceiling, timeline_ceiling(&timeline->axis->holdings));
    ceiling = completion ? max_i64(ceiling, completion_ceiling(completion)) : ceiling;
    return (Plot){shapes, timeline->axis, timeline->height, timeline_top(ceiling),
                  completion ? COMPLETION_WIDTH : 0};
}

void timeline_picture(const Picture *picture, const TimelinePicture *timeline) {
    const DeviceStudy *device = timeline->axis->holdings.device;
    Shapes *shapes = picture_begin(picture);
    Plot plot = plot_of(shapes, timeline);
    Drawing drawing = {shapes, shapes->arena, timeline, device, &plot, period_lanes_new(&plot)};
    plot_y_axis(&plot);
    if (timeline->by_allocation) {
        draw_stripes(&drawing);
    } else {
        draw_bands(&drawing, picture->image);
    }
    if (device->run->knows[MEASURE_RESERVED]) {
        draw_reserved(&drawing);
    }
    plot_x_axis(&plot);
    if (timeline->completion) {
        draw_completion(&plot, timeline->completion);
    }
    period_lanes_draw(shapes, &drawing.lanes, plot_bottom(&plot) + AXIS_HEIGHT);
    double bottom = ranges_top(&drawing) + draw_ranges(&drawing) * LANE_HEIGHT;
    plot_ooms(&plot, &device->summary->ooms);
    draw_peak(&drawing);
    picture_finish(picture, shapes, draw_legend(&drawing, bottom), "Memory over time");
}
