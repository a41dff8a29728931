/* All that a page tells of an allocation but its size, address and lifetime. */
#ifndef SNAPVIZ_VIEW_LIKENESS_H
#define SNAPVIZ_VIEW_LIKENESS_H

#include "view/bands.h"
#include "view/forecasts.h"

/* It has no padding, so that it can be interned. */
typedef struct {
    StackId stack;
    StackId free_stack;
    ContextId context;
    SiteId site;
    ModuleId module;
    uint32_t forecasts; /* a ForecastSet */
    uint8_t bands[(BAND_GROUPINGS + 3) / 4 * 4];
} Likeness;

/* `bands` has BAND_GROUPINGS items. */
static inline Likeness likeness_of(const DeviceStudy *device, const Bands *bands,
                                   const Forecasts *forecasts, size_t index) {
    const Request *request = request_at(device->run, index);
    Likeness likeness = {request->stack,
                         freeing_stack(device->recording, request),
                         request->context,
                         site_of(device->study->attribution, request),
                         request_module(device, index),
                         forecasts_of_request(forecasts, index)};
    for (int grouping = 0; grouping < BAND_GROUPINGS; grouping++) {
        likeness.bands[grouping] = band_of(&bands[grouping], index);
    }
    return likeness;
}

#endif
