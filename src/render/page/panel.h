/* The part of a page that is about one device. */
#ifndef SNAPVIZ_RENDER_PAGE_PANEL_H
#define SNAPVIZ_RENDER_PAGE_PANEL_H

#include "render/picture/views.h"

/* Embeds as much data as keeps the panel within `budget` bytes. */
void panel_write(Out *out, const DeviceStudy *device, const ViewOptions *options, size_t budget,
                 int jobs);
/* The same from a summary, which has no pictures. `why` says how to get them. */
void panel_write_summary(Out *out, const InputSummary *input, const DeviceSummary *device,
                         const char *why);

#endif
