/* The frame that pictures over time share: the axes and the marked moments. */
#ifndef SNAPVIZ_RENDER_PICTURE_PLOT_H
#define SNAPVIZ_RENDER_PICTURE_PLOT_H

#include "render/picture/svg.h"
#include "view/timeline.h"

/* A column is one pixel wide. */
enum { PLOT_LEFT = 68, PLOT_RIGHT = PLOT_LEFT + TIMELINE_COLUMNS, PLOT_TOP = 24, AXIS_HEIGHT = 24 };
enum { SIDE_LEFT = PLOT_RIGHT + 22 };

#define FAILURE_COLOR "#e23c48"

typedef struct {
    double height;
    int64_t top; /* the bytes at PLOT_TOP */
} Scale;

static inline double scale_y(Scale scale, int64_t bytes) {
    return PLOT_TOP + scale.height - (double)bytes / (double)scale.top * scale.height;
}

/* The first of 1, 2, 5, 10, 20 and so on that is at least this. */
double plot_round_step(double least);
void plot_y_axis(Out *out, Scale scale);
/* The path data of a staircase along a series' first columns, from left to right. */
void plot_series(Out *out, Scale scale, const Series *series, int columns);

/* It also marks the plot for src/web/widgets/fixed_plot.js, which fits the picture to the window.
 * That takes whatever lies to the right of the plot for its legend. */
void plot_x_axis(Out *out, const Axis *axis, double bottom);
void plot_failure_line(Out *out, double x, double bottom);
void plot_failure_label(Out *out, double x, const char *label);
void plot_ooms(Out *out, const Axis *axis, const OomVec *ooms, double bottom);

#endif
