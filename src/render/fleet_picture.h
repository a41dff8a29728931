#ifndef SNAPVIZ_RENDER_FLEET_PICTURE_H
#define SNAPVIZ_RENDER_FLEET_PICTURE_H

#include "analysis/fleet.h"
#include "render/out.h"

/* A small bar for each device's peak, with the worst marked and a line at the median. */
void fleet_picture(Out *out, const Fleet *fleet);

#endif
