/* Writes a history in the two JSON forms of the profiler's export_memory_timeline. */
#ifndef SNAPVIZ_RENDER_EXPORT_PROFILE_EXPORT_H
#define SNAPVIZ_RENDER_EXPORT_PROFILE_EXPORT_H

#include "findings/study.h"
#include "render/write/out.h"

/* `device` may be NULL, which gives the empty form. */
void export_levels(Out *out, const DeviceStudy *device);
void export_raw(Out *out, const DeviceStudy *device);

#endif
