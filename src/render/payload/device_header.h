#ifndef SNAPVIZ_RENDER_PAYLOAD_DEVICE_HEADER_H
#define SNAPVIZ_RENDER_PAYLOAD_DEVICE_HEADER_H

#include "render/picture/views.h"
#include "render/write/json_writer.h"

/* The keys of a device's payload that do not depend on which allocations it keeps. */
void device_header_write(JsonWriter *json, const Scene *scene, size_t range_limit);

#endif
