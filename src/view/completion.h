/* What a run that died would have gone on to do, as curves to draw past its OOM. */
#ifndef SNAPVIZ_VIEW_COMPLETION_H
#define SNAPVIZ_VIEW_COMPLETION_H

#include "findings/study.h"

enum { COMPLETION_COLUMNS = 160 };

typedef struct {
    Moment cut;     /* the OOM; the columns share the moments after it evenly */
    int64_t events; /* that are added after it */
    int64_t needed; /* the highest of `allocated` */
    bool is_lower_bound;
    int64_t capacity;                      /* may be UNKNOWN */
    int64_t allocated[COMPLETION_COLUMNS]; /* the most within each column, like the next */
    const Plan *plan; /* NULL if it has none, or one that changes only a setting */
    int64_t planned[COMPLETION_COLUMNS];
} CompletionView;

/* NULL unless the run died and could be completed. */
const CompletionView *completion_view(Arena *arena, const DeviceStudy *device);
/* The curve with any other plan, such as a saving. The device must have a completion. */
void completion_curve(Arena *arena, const DeviceStudy *device, const Plan *plan,
                      int64_t curve[COMPLETION_COLUMNS]);

#endif
