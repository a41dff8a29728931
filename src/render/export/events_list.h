/* `snapviz events`: a row for each event, in the output's dialect (terminal, CSV or JSON). */
#ifndef SNAPVIZ_RENDER_EXPORT_EVENTS_LIST_H
#define SNAPVIZ_RENDER_EXPORT_EVENTS_LIST_H

#include "findings/study.h"
#include "render/write/out.h"

/* `device` may be NULL, which gives a list with no rows. With `frames`, rows have stacks. */
void events_list(Out *out, const DeviceStudy *device, const FramesMode *frames);

#endif
