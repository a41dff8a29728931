/* Addresses against time, in which fragmentation can be seen forming. */
#ifndef SNAPVIZ_RENDER_ADDRESS_PICTURE_H
#define SNAPVIZ_RENDER_ADDRESS_PICTURE_H

#include "analysis/timeline.h"
#include "render/svg.h"

void address_picture(const Picture *picture, const DeviceStudy *device, const Axis *axis,
                     const Bands *bands);

#endif
