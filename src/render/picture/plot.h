/* The frame that pictures over time share: the axes and the marked moments. */
#ifndef SNAPVIZ_RENDER_PICTURE_PLOT_H
#define SNAPVIZ_RENDER_PICTURE_PLOT_H

#include "render/picture/picture.h"
#include "view/timeline.h"

/* A column is one pixel wide. */
enum { PLOT_LEFT = 68, PLOT_RIGHT = PLOT_LEFT + TIMELINE_COLUMNS, PLOT_TOP = 24, AXIS_HEIGHT = 24 };
enum { SIDE_LEFT = PLOT_RIGHT + 22 };

typedef struct {
    double height;
    int64_t top; /* the bytes at PLOT_TOP */
} Scale;

static inline double scale_y(Scale scale, int64_t bytes) {
    return PLOT_TOP + scale.height - (double)bytes / (double)scale.top * scale.height;
}

/* The first of 1, 2, 5, 10, 20 and so on that is at least this. */
double plot_round_step(double least);
void plot_y_axis(Shapes *shapes, Scale scale);
/* A staircase along a series' first columns, from left to right. */
Path plot_series(Arena *arena, Scale scale, const Series *series, int columns);
/* Fills what lies between a path from left to right and the axis. */
void plot_area(Shapes *shapes, Scale scale, Path path, Pen pen);
/* A legend goes beside the plot where there is room, and else below `bottom`. */
Point plot_legend_corner(const Shapes *shapes, double bottom);

/* It also marks the plot for src/web/widgets/fixed_plot.js, which fits the picture to the window.
 * That takes whatever lies to the right of the plot for its legend. */
void plot_x_axis(Shapes *shapes, const Axis *axis, double bottom);
void plot_failure_line(Shapes *shapes, double x, double bottom);
void plot_failure_label(Shapes *shapes, double x, const char *label);
void plot_ooms(Shapes *shapes, const Axis *axis, const OomVec *ooms, double bottom);

#endif
