/* The frame that pictures over time share: the axes and the marked moments. */
#ifndef SNAPVIZ_RENDER_PICTURE_PLOT_H
#define SNAPVIZ_RENDER_PICTURE_PLOT_H

#include "render/picture/picture.h"
#include "view/timeline.h"

enum { PLOT_LEFT = 68, PLOT_RIGHT = PLOT_LEFT + TIMELINE_COLUMNS, PLOT_TOP = 24, AXIS_HEIGHT = 24 };
enum { SIDE_LEFT = PLOT_RIGHT + 22 };

typedef struct {
    Shapes *shapes;
    const Axis *axis;
    double height;
    int64_t top;   /* the bytes at PLOT_TOP */
    double beyond; /* the width left past the axis. With none, a column is one pixel wide */
} Plot;

static inline double plot_x(const Plot *plot, double column) {
    return PLOT_LEFT + column * (1 - plot->beyond / TIMELINE_COLUMNS);
}

static inline double plot_x_of_moment(const Plot *plot, Moment moment) {
    return plot_x(plot, axis_column_of_moment(plot->axis, moment));
}

static inline double plot_x_of_time(const Plot *plot, int64_t time) {
    return plot_x(plot, axis_column_of_time(plot->axis, time));
}

static inline double plot_bottom(const Plot *plot) {
    return PLOT_TOP + plot->height;
}

static inline double plot_y(const Plot *plot, int64_t bytes) {
    return plot_bottom(plot) - (double)bytes / (double)plot->top * plot->height;
}

/* The first of 1, 2, 5, 10, 20 and so on that is at least this. */
double plot_round_step(double least);
void plot_y_axis(const Plot *plot);
/* It also marks the plot for src/web/widgets/fixed_plot.js, which fits the picture to the window.
 * That takes whatever lies to the right of the plot for its legend. */
void plot_x_axis(const Plot *plot);

/* A staircase of evenly spaced steps, from left to right. */
Path plot_steps(const Plot *plot, const int64_t *bytes, int count, double left, double right);
/* The same along a series' first columns. */
Path plot_series(const Plot *plot, const Series *series, int columns);
/* Fills what lies between such a path and the axis. */
void plot_area(const Plot *plot, Path path, Pen pen);
/* A level line across the whole plot. */
void plot_level(const Plot *plot, int64_t bytes, Pen pen);

void plot_failure_line(const Plot *plot, double x, double bottom);
void plot_failure_label(const Plot *plot, double x, const char *label);
void plot_ooms(const Plot *plot, const OomVec *ooms);
/* A legend goes beside the plot where there is room, and else below `bottom`. */
Point plot_legend_corner(const Plot *plot, double bottom);

#endif
