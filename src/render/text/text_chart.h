/* Allocated memory over the events, drawn in characters, with the peak and the OOMs marked. */
#ifndef SNAPVIZ_RENDER_TEXT_TEXT_CHART_H
#define SNAPVIZ_RENDER_TEXT_TEXT_CHART_H

#include "model/summary.h"
#include "render/write/out.h"

typedef struct {
    const DeviceSummary *device;
    const Outline *outline;
    int64_t ceiling; /* the bytes at the top, which are at least the peak */
    size_t rows;
    const Closeup *closeup; /* a further moment to mark; may be NULL */
} TextChart;

/* Belongs between document_verbatim_open() and document_verbatim_close(). */
void text_chart(Out *out, const TextChart *chart);

#endif
