/* Annotation ranges and compile contexts, and the peak within each. */
#ifndef SNAPVIZ_PROGRAM_TIMELINE_RANGES_H
#define SNAPVIZ_PROGRAM_TIMELINE_RANGES_H

#include "program/timeline/program.h"

typedef struct {
    const char *name;
    uint32_t family; /* an index into `peaks`; numbered names like ProfilerStep#3 share one */
    int64_t start_us;
    int64_t end_us;
    Moment first; /* the state on entering it */
    Moment last;
} Range;

typedef struct {
    VEC(Range) annotations; /* those that overlap the moments under study, by start */
    RangePeakVec peaks;     /* annotation families, then compile contexts */
} Ranges;

Ranges ranges_find(Arena *arena, const Program *program, Window window);

#endif
