#include "render/picture/completion_plot.h"

#include "base/units.h"

#include <math.h>

enum { LABEL_GAP = 5 };

#define PLAN_COLOR "#14803f"

static int64_t planned_peak(const CompletionView *completion) {
    int64_t peak = 0;
    for (size_t i = 0; completion->plan && i < COMPLETION_COLUMNS; i++) {
        peak = max_i64(peak, completion->planned[i]);
    }
    return peak;
}

int64_t completion_ceiling(const CompletionView *completion) {
    return max_i64(max_i64(completion->needed, completion->capacity), planned_peak(completion));
}

static Path curve_of(const Plot *plot, const int64_t *bytes) {
    return plot_steps(plot, bytes, COMPLETION_COLUMNS, plot_x(plot, TIMELINE_COLUMNS), PLOT_RIGHT);
}

static void draw_estimate(const Plot *plot, const CompletionView *completion) {
    double left = plot_x(plot, TIMELINE_COLUMNS);
    double middle = (left + PLOT_RIGHT) / 2;
    draw_box(plot->shapes, (Box){left, PLOT_TOP, PLOT_RIGHT - left, plot->height},
             (Pen){.opacity = 0.04});
    Path curve = curve_of(plot, completion->allocated);
    plot_area(plot, curve, (Pen){.opacity = 0.2, .role = "sv-completion"});
    draw_line(plot->shapes, curve, (Pen){.opacity = 0.7, .dashes = {3, 2}});
    draw_text(plot->shapes, PLOT_RIGHT, PLOT_TOP - 11,
              completion->is_lower_bound ? "lower bound of what was to come"
                                         : "estimate of what was to come",
              (Pen){.align = ALIGN_END, .is_bold = true});
    draw_text(plot->shapes, middle, plot_bottom(plot) + 17, "not recorded",
              (Pen){.opacity = FAINT, .align = ALIGN_MIDDLE});
}

static void draw_capacity(const Plot *plot, int64_t capacity) {
    plot_level(plot, capacity, (Pen){FAILURE_COLOR, .role = "sv-capacity"});
    draw_text(plot->shapes, PLOT_LEFT + LABEL_GAP, plot_y(plot, capacity) - LABEL_GAP,
              arena_printf(plot->shapes->arena, "PyTorch can reach %s", size_text(capacity).text),
              (Pen){FAILURE_COLOR, .is_bold = true, .has_halo = true});
}

/* The label stands over the curve's highest column, as far as the room allows. */
static void label_curve(const Plot *plot, const int64_t *bytes, const char *label, double y,
                        const char *color) {
    size_t highest = 0;
    for (size_t i = 0; i < COMPLETION_COLUMNS; i++) {
        highest = bytes[i] > bytes[highest] ? i : highest;
    }
    double left = plot_x(plot, TIMELINE_COLUMNS);
    double half = label_width(label) / 2 + LABEL_GAP;
    double x = left + plot->beyond * (double)highest / COMPLETION_COLUMNS;
    draw_text(plot->shapes, fmin(fmax(x, left + half), PLOT_RIGHT - half), y, label,
              (Pen){color, .align = ALIGN_MIDDLE, .is_bold = true, .has_halo = true});
}

static const char *hedge(const CompletionView *completion) {
    return completion->is_lower_bound ? "at least" : "about";
}

static void draw_plan(const Plot *plot, const CompletionView *completion, double need_y) {
    Arena *arena = plot->shapes->arena;
    double y = fmax(plot_y(plot, planned_peak(completion)) - LABEL_GAP, need_y + LINE_HEIGHT);
    draw_line(plot->shapes, curve_of(plot, completion->planned), (Pen){PLAN_COLOR, .thickness = 2});
    label_curve(plot, completion->planned,
                arena_printf(arena, "with the plan: %s %s", hedge(completion),
                             size_text(completion->plan->peak).text),
                y, PLAN_COLOR);
}

void draw_completion(const Plot *plot, const CompletionView *completion) {
    double need_y = plot_y(plot, completion->needed) - LABEL_GAP;
    draw_estimate(plot, completion);
    if (completion->capacity != UNKNOWN) {
        draw_capacity(plot, completion->capacity);
    }
    if (completion->plan) {
        draw_plan(plot, completion, need_y);
    }
    const char *need = arena_printf(plot->shapes->arena, "needs %s %s", hedge(completion),
                                    size_text(completion->needed).text);
    label_curve(plot, completion->allocated, need, need_y, NULL);
}
