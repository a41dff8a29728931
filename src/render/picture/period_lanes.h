/* The rows under a plot that name its steps and phases. src/web/timeline/periods.js draws the same.
 */
#ifndef SNAPVIZ_RENDER_PICTURE_PERIOD_LANES_H
#define SNAPVIZ_RENDER_PICTURE_PERIOD_LANES_H

#include "render/picture/legend.h"
#include "render/picture/plot.h"
#include "view/periods.h"

enum { LANE_HEIGHT = 17 };

typedef struct {
    const Plot *plot;
    PeriodVec steps;
    PeriodVec phases; /* none if they are too many to tell apart */
} PeriodLanes;

PeriodLanes period_lanes_new(const Plot *plot);
double period_lanes_height(const PeriodLanes *lanes);
void period_lanes_draw(Shapes *shapes, const PeriodLanes *lanes, double top);
/* What the phases' colours are. */
Legend period_lanes_legend(Arena *arena, const PeriodLanes *lanes);
/* The name of a row below the plot. */
void lane_title(Shapes *shapes, double top, const char *title);

#endif
