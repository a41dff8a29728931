/* The top of a device's panel: what holds its memory, what to do about that, and the main figures.
 */
#ifndef SNAPVIZ_RENDER_PAGE_LEAD_H
#define SNAPVIZ_RENDER_PAGE_LEAD_H

#include "findings/study.h"
#include "render/write/out.h"

/* `device` is NULL where only the summary is at hand. */
void lead_write(Out *out, const DeviceSummary *summary, const DeviceStudy *device);
void main_figures_write(Out *out, const DeviceSummary *device);
/* The section with the findings that lead_write() leaves out, if there are any. */
void other_findings_write(Out *out, const DeviceSummary *summary, const DeviceStudy *device);
/* The best change with its figure, if there is one to advise. */
void lead_best_saving(Out *out, const DeviceStudy *device);

#endif
