/* What a device's allocated bytes would have been, all along, with each change that is advised. */
#ifndef SNAPVIZ_VIEW_FORECASTS_H
#define SNAPVIZ_VIEW_FORECASTS_H

#include "findings/study.h"

typedef struct {
    const Plan *plan;
    int64_t *shifts;  /* by moment: what it adds to the difference from the recorded total */
    int64_t *highest; /* by moment: the most at a birth from there up to the next; NULL if no
                         moments are skipped */
} Forecast;

/* A bit for each forecast. */
typedef uint16_t ForecastSet;

typedef struct {
    VEC(Forecast) each;
    ForecastSet *of_request; /* those that free it sooner or shrink it; NULL if there are none */
} Forecasts;

/* The savings in their order, the free ones together, and a change that is advised only against an
 * OOM. `moments` are in order, and have both ends of the device's window. */
Forecasts forecasts_new(Arena *arena, const DeviceStudy *device, const MomentVec *moments);
/* The change that the first finding advises against an OOM, or NULL. */
const Plan *remedy_against_oom(const DeviceStudy *device);

static inline ForecastSet forecasts_of_request(const Forecasts *forecasts, size_t request) {
    return forecasts->of_request ? forecasts->of_request[request] : 0;
}

#endif
