/* A device's allocated bytes over its events, coarse enough to draw in text. */
#ifndef SNAPVIZ_VIEW_OUTLINE_H
#define SNAPVIZ_VIEW_OUTLINE_H

#include "findings/study.h"

/* The device must have events. */
Outline outline_of(const DeviceStudy *device);
/* The first column that shows the state just after an event. */
size_t outline_column(const DeviceSummary *device, int64_t event);

#endif
