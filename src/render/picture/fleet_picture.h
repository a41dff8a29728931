#ifndef SNAPVIZ_RENDER_PICTURE_FLEET_PICTURE_H
#define SNAPVIZ_RENDER_PICTURE_FLEET_PICTURE_H

#include "compare/fleet.h"
#include "render/write/out.h"

/* A small bar for each device's peak, with `subject` marked and a line at the median. */
void fleet_picture(Out *out, const Fleet *fleet, const Member *subject);

#endif
