/* The stretches of a run that the timeline names: the rounds of its loops, and the phases within.
 */
#ifndef SNAPVIZ_VIEW_PERIODS_H
#define SNAPVIZ_VIEW_PERIODS_H

#include "findings/study.h"

typedef enum {
    PERIOD_STEP,  /* of the main loop */
    PERIOD_ROUND, /* of another, such as an evaluation */
    PERIOD_SETUP,
    PERIOD_DATA,
    PERIOD_FORWARD,
    PERIOD_BACKWARD,
    PERIOD_OPTIMIZER,
    PERIOD_ZERO_GRAD,
    PERIOD_KIND_COUNT,
} PeriodKind;

typedef struct {
    Window moments; /* cut to those under study */
    PeriodKind kind;
    uint32_t number; /* of a step or round within its loop, from 1 */
} Period;

typedef VEC(Period) PeriodVec;

/* Each list is in order, and its periods are apart. */
PeriodVec step_periods(Arena *arena, const DeviceStudy *device);
PeriodVec phase_periods(Arena *arena, const DeviceStudy *device);

const char *period_name(PeriodKind kind);
/* That of the category that a phase makes, or CATEGORY_UNKNOWN. */
Category period_category(PeriodKind kind);

#endif
