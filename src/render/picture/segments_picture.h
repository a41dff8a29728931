/* The segment map. Segments flow across the page like words, largest first, and each lane has a
 * scale of its own, so that 2 MiB segments stay readable beside ones of many GiB. A segment
 * too long for a row is made taller instead, so that it stays one shape. */
#ifndef SNAPVIZ_RENDER_PICTURE_SEGMENTS_PICTURE_H
#define SNAPVIZ_RENDER_PICTURE_SEGMENTS_PICTURE_H

#include "render/picture/picture.h"
#include "workload/layout.h"

/* At an OOM, the request that failed is drawn above the map. */
void segments_picture(const Picture *picture, const DeviceStudy *device, const Layout *layout,
                      const Bands *bands);

#endif
