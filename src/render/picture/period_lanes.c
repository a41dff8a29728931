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

#define PHASE_OPACITY " opacity=\"0.5\""

typedef struct {
    double left;
    double right;
} Extent;

PeriodLanes period_lanes_new(Arena *arena, const Axis *axis) {
    const DeviceStudy *device = axis->holdings.device;
    PeriodLanes lanes = {axis, step_periods(arena, device), phase_periods(arena, device)};
    lanes.phases.count = lanes.phases.count <= MOST_PHASES ? lanes.phases.count : 0;
    return lanes;
}

double period_lanes_height(const PeriodLanes *lanes) {
    return LANE_HEIGHT * ((lanes->steps.count > 0) + (lanes->phases.count > 0));
}

void lane_title(Out *out, double top, const char *title) {
    svg_text(out, PLOT_LEFT - 22, top + 11.5, FAINT ALIGN_END, title);
}

/* A period lasts until the event after it, as a state does. */
static Extent extent_of(const Axis *axis, const Period *period) {
    return (Extent){PLOT_LEFT + axis_column_of_moment(axis, period->moments.first),
                    PLOT_LEFT + axis_column_of_moment(axis, period->moments.last + 1)};
}

static void open_box(Out *out, const char *class, Extent extent, double top) {
    out_format(out, "<rect class=\"%s\" x=\"%g\" y=\"%g\" width=\"%g\" height=\"%d\"", class,
               extent.left, top, fmax(extent.right - extent.left - 0.5, 1), LANE_HEIGHT - 2);
}

static bool fits(const char *label, double room) {
    return svg_text_width(label) + LABEL_INSET <= room;
}

/* A narrower window hides it once its `room` has shrunk too far. */
static void draw_label(Out *out, double left, double top, const char *label, double room) {
    svg_text(out, left + LABEL_INSET, top + 11.5,
             arena_printf(out->arena, " data-room=\"%d\"", (int)room - LABEL_INSET), label);
}

/* Steps are numbered at every 1st, 2nd, 5th, 10th or so, whichever leaves room for the numbers. */
static uint32_t label_stride(const PeriodLanes *lanes) {
    const PeriodVec *steps = &lanes->steps;
    double span =
        extent_of(lanes->axis, &VEC_LAST(steps)).right - extent_of(lanes->axis, steps->items).left;
    double room = svg_text_width(count_text((int64_t)steps->count).text) + 3 * LABEL_INSET;
    return (uint32_t)plot_round_step(room * (double)steps->count / fmax(span, 1));
}

static void label_steps(Out *out, const PeriodLanes *lanes, double top) {
    uint32_t stride = label_stride(lanes);
    double labelled_to = 0;
    for (size_t i = 0; i < lanes->steps.count; i++) {
        const Period *step = &lanes->steps.items[i];
        if (step->number % stride != 0) {
            continue;
        }
        Extent extent = extent_of(lanes->axis, step);
        double room = fmin((extent.right - extent.left) * stride, PLOT_RIGHT - extent.left);
        const char *number = arena_copy_text(out->arena, count_text(step->number).text);
        const char *named = arena_printf(out->arena, "%s %s", period_name(step->kind), number);
        const char *label = stride == 1 && fits(named, room) ? named : number;
        if (extent.left >= labelled_to && fits(label, room)) {
            draw_label(out, extent.left, top, label, room);
            labelled_to = extent.left + svg_text_width(label) + LABEL_INSET;
        }
    }
}

static void draw_steps(Out *out, const PeriodLanes *lanes, double top) {
    const PeriodVec *steps = &lanes->steps;
    for (size_t i = 0, boxes = 0; i < steps->count; boxes++) {
        Extent box = extent_of(lanes->axis, &steps->items[i++]);
        for (; i < steps->count && box.right - box.left < NARROWEST_STEP &&
               steps->items[i].number > 1;
             i++) {
            box.right = extent_of(lanes->axis, &steps->items[i]).right;
        }
        open_box(out, "sv-step", box, top);
        out_format(out, " opacity=\"%g\"/>", boxes % 2 == 0 ? 0.2 : 0.1);
    }
    label_steps(out, lanes, top);
    lane_title(out, top, "steps");
}

static void draw_phases(Out *out, const PeriodLanes *lanes, double top) {
    for (size_t i = 0; i < lanes->phases.count; i++) {
        const Period *phase = &lanes->phases.items[i];
        Extent extent = extent_of(lanes->axis, phase);
        open_box(out, "sv-phase", extent, top);
        out_format(out, " fill=\"%s\"" PHASE_OPACITY "/>",
                   color_hex((Color)period_category(phase->kind)));
        if (fits(period_name(phase->kind), extent.right - extent.left)) {
            draw_label(out, extent.left, top, period_name(phase->kind), extent.right - extent.left);
        }
    }
    lane_title(out, top, "phases");
}

void period_lanes_draw(Out *out, const PeriodLanes *lanes, double top) {
    if (lanes->steps.count > 0) {
        draw_steps(out, lanes, top);
        top += LANE_HEIGHT;
    }
    if (lanes->phases.count > 0) {
        draw_phases(out, lanes, top);
    }
}

void period_lanes_key(Out *out, const PeriodLanes *lanes, double y) {
    bool occurs[PERIOD_KIND_COUNT] = {0};
    for (size_t i = 0; i < lanes->phases.count; i++) {
        occurs[lanes->phases.items[i].kind] = true;
    }
    double x = SIDE_LEFT;
    for (PeriodKind kind = 0; kind < PERIOD_KIND_COUNT; kind++) {
        if (occurs[kind] && period_category(kind) != CATEGORY_UNKNOWN) {
            out_raw(out, "<g" PHASE_OPACITY ">");
            svg_swatch(out, x, y, (Color)period_category(kind));
            out_raw(out, "</g>");
            svg_text(out, x + 17, y, "", period_name(kind));
            x += svg_text_width(period_name(kind)) + 30;
        }
    }
}
