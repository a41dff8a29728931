#include "render/picture/period_lanes.h"

#include "base/units.h"
#include "render/picture/palette.h"

#include <math.h>

enum {
    MOST_PHASES = TIMELINE_COLUMNS / 2,
    /* Narrower steps are drawn several to a box. */
    NARROWEST_STEP = 6,
    LABEL_INSET = 4,
};

typedef struct {
    double left;
    double right;
} Extent;

PeriodLanes period_lanes_new(const Plot *plot) {
    Arena *arena = plot->shapes->arena;
    const DeviceStudy *device = plot->axis->holdings.device;
    PeriodLanes lanes = {plot, step_periods(arena, device), phase_periods(arena, device)};
    lanes.phases.count = lanes.phases.count <= MOST_PHASES ? lanes.phases.count : 0;
    return lanes;
}

double period_lanes_height(const PeriodLanes *lanes) {
    return LANE_HEIGHT * ((lanes->steps.count > 0) + (lanes->phases.count > 0));
}

void lane_title(Shapes *shapes, double top, const char *title) {
    draw_text(shapes, PLOT_LEFT - 22, top + 11.5, title,
              (Pen){.opacity = FAINT, .align = ALIGN_END});
}

/* A period lasts until the event after it, as a state does. */
static Extent extent_of(const Plot *plot, const Period *period) {
    return (Extent){plot_x_of_moment(plot, period->moments.first),
                    plot_x_of_moment(plot, period->moments.last + 1)};
}

static Box box_of(Extent extent, double top) {
    return (Box){extent.left, top, fmax(extent.right - extent.left - 0.5, 1), LANE_HEIGHT - 2};
}

static Pen phase_pen(PeriodKind kind) {
    return (Pen){color_hex((Color)period_category(kind)), 0.5};
}

static bool fits(const char *label, double room) {
    return label_width(label) + LABEL_INSET <= room;
}

/* A narrower window hides it once its `room` has shrunk too far. */
static void draw_label(Shapes *shapes, double left, double top, const char *label, double room) {
    draw_text(shapes, left + LABEL_INSET, top + 11.5, label, (Pen){.room = room - LABEL_INSET});
}

/* Steps are numbered at every 1st, 2nd, 5th, 10th or so, whichever leaves room for the numbers. */
static uint32_t label_stride(const PeriodLanes *lanes) {
    const PeriodVec *steps = &lanes->steps;
    double span =
        extent_of(lanes->plot, &VEC_LAST(steps)).right - extent_of(lanes->plot, steps->items).left;
    double room = label_width(count_text((int64_t)steps->count).text) + 3 * LABEL_INSET;
    return (uint32_t)plot_round_step(room * (double)steps->count / fmax(span, 1));
}

static void label_steps(Shapes *shapes, const PeriodLanes *lanes, double top) {
    uint32_t stride = label_stride(lanes);
    double labelled_to = 0;
    for (size_t i = 0; i < lanes->steps.count; i++) {
        const Period *step = &lanes->steps.items[i];
        if (step->number % stride != 0) {
            continue;
        }
        Extent extent = extent_of(lanes->plot, step);
        double room = fmin((extent.right - extent.left) * stride,
                           plot_x(lanes->plot, TIMELINE_COLUMNS) - extent.left);
        const char *number = arena_copy_text(shapes->arena, count_text(step->number).text);
        const char *named = arena_printf(shapes->arena, "%s %s", period_name(step->kind), number);
        const char *label = stride == 1 && fits(named, room) ? named : number;
        if (extent.left >= labelled_to && fits(label, room)) {
            draw_label(shapes, extent.left, top, label, room);
            labelled_to = extent.left + label_width(label) + LABEL_INSET;
        }
    }
}

static void draw_steps(Shapes *shapes, const PeriodLanes *lanes, double top) {
    const PeriodVec *steps = &lanes->steps;
    for (size_t i = 0, boxes = 0; i < steps->count; boxes++) {
        Extent box = extent_of(lanes->plot, &steps->items[i++]);
        for (; i < steps->count && box.right - box.left < NARROWEST_STEP &&
               steps->items[i].number > 1;
             i++) {
            box.right = extent_of(lanes->plot, &steps->items[i]).right;
        }
        draw_box(shapes, box_of(box, top),
                 (Pen){.opacity = boxes % 2 == 0 ? 0.2 : 0.1, .role = "sv-step"});
    }
    label_steps(shapes, lanes, top);
    lane_title(shapes, top, "steps");
}

static void draw_phases(Shapes *shapes, const PeriodLanes *lanes, double top) {
    for (size_t i = 0; i < lanes->phases.count; i++) {
        const Period *phase = &lanes->phases.items[i];
        Extent extent = extent_of(lanes->plot, phase);
        Pen pen = phase_pen(phase->kind);
        pen.role = "sv-phase";
        draw_box(shapes, box_of(extent, top), pen);
        if (fits(period_name(phase->kind), extent.right - extent.left)) {
            draw_label(shapes, extent.left, top, period_name(phase->kind),
                       extent.right - extent.left);
        }
    }
    lane_title(shapes, top, "phases");
}

void period_lanes_draw(Shapes *shapes, const PeriodLanes *lanes, double top) {
    if (lanes->steps.count > 0) {
        draw_steps(shapes, lanes, top);
        top += LANE_HEIGHT;
    }
    if (lanes->phases.count > 0) {
        draw_phases(shapes, lanes, top);
    }
}

Legend period_lanes_legend(Arena *arena, const PeriodLanes *lanes) {
    bool occurs[PERIOD_KIND_COUNT] = {0};
    for (size_t i = 0; i < lanes->phases.count; i++) {
        occurs[lanes->phases.items[i].kind] = true;
    }
    Legend legend = {0};
    for (PeriodKind kind = 0; kind < PERIOD_KIND_COUNT; kind++) {
        if (occurs[kind] && period_category(kind) != CATEGORY_UNKNOWN) {
            VEC_PUSH(arena, &legend, (LegendItem){period_name(kind), phase_pen(kind)});
        }
    }
    return legend;
}
