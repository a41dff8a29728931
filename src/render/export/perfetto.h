/* A device as trace-event JSON, which Perfetto and chrome://tracing open. */
#ifndef SNAPVIZ_RENDER_EXPORT_PERFETTO_H
#define SNAPVIZ_RENDER_EXPORT_PERFETTO_H

#include "findings/study.h"
#include "render/write/out.h"

/* `device` and `title` may be NULL. */
void export_perfetto(Out *out, const DeviceStudy *device, const char *title);

#endif
