/* The blocks of one site at one place make a series, which is sampled each time that the program
 * comes to the place again. So each line is judged by the loop that it is in. */
#ifndef SNAPVIZ_PROGRAM_GROWTH_SERIES_H
#define SNAPVIZ_PROGRAM_GROWTH_SERIES_H

#include "program/timeline/program.h"

/* A block that is still there at a later sample. The one after the last visit is the loop's end. */
typedef struct {
    uint32_t request;
    uint32_t first_sample;
    uint32_t end_sample;
} Survivor;

typedef struct {
    uint32_t place;
    uint32_t loop;
    SiteId site;
    bool sizes_may_grow;
    VEC(Survivor) survivors;
} Series;

typedef struct {
    /* By place. After the program's places comes one for each loop, for its key-value caches. */
    MomentVec *samples;
    bool *ends_in_oom; /* by place, like the next two */
    bool *has_stopped;
    uint32_t *visit_counts;
    VEC(Series) series;
} Sampling;

Sampling sample_series(Arena *arena, const Program *program, const Attribution *attribution,
                       Window window);

#endif
