/* The view model of one device. C has decided what everything means, down to the colours; the
 * script only selects, adds up and draws. */
#ifndef SNAPVIZ_RENDER_PAYLOAD_DEVICE_PAYLOAD_H
#define SNAPVIZ_RENDER_PAYLOAD_DEVICE_PAYLOAD_H

#include "render/picture/views.h"

/* Keeps as much as fits in `budget` bytes. */
void device_payload_write(Out *out, const Scene *scene, size_t budget);
/* What the script and a link call the forecast of a plan. */
const char *forecast_name(Arena *arena, const DeviceStudy *device, const Plan *plan);

#endif
