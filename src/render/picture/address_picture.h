/* Addresses against time, in which fragmentation can be seen forming. */
#ifndef SNAPVIZ_RENDER_PICTURE_ADDRESS_PICTURE_H
#define SNAPVIZ_RENDER_PICTURE_ADDRESS_PICTURE_H

#include "render/picture/picture.h"
#include "view/timeline.h"

void address_picture(const Picture *picture, const DeviceStudy *device, const Axis *axis,
                     const Bands *bands);

#endif
