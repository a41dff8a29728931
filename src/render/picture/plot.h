/* The frame that the timeline and the address picture share: the x axis and the marked moments. */
#ifndef SNAPVIZ_RENDER_PICTURE_PLOT_H
#define SNAPVIZ_RENDER_PICTURE_PLOT_H

#include "render/picture/svg.h"
#include "view/timeline.h"

/* A column is one pixel wide. */
enum { PLOT_LEFT = 68, PLOT_RIGHT = PLOT_LEFT + TIMELINE_COLUMNS, PLOT_TOP = 24, AXIS_HEIGHT = 24 };
enum { SIDE_LEFT = PLOT_RIGHT + 22 };

/* It also marks the plot for src/web/widgets/fixed_plot.js, which fits the picture to the window.
 * That takes whatever lies to the right of the plot for its legend. */
void plot_x_axis(Out *out, const Axis *axis, double bottom);
void plot_ooms(Out *out, const Axis *axis, const OomVec *ooms, double bottom);

#endif
