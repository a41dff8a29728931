/* Finds the sites whose live bytes grow from round to round of any loop. */
#ifndef SNAPVIZ_PROGRAM_GROWTH_GROWTH_H
#define SNAPVIZ_PROGRAM_GROWTH_GROWTH_H

#include "program/growth/course.h"
#include "program/timeline/program.h"

/* A block that is kept beyond its round. */
typedef struct {
    uint32_t request;
    Moment round_end;
    /* For one that is replaced by a larger one in each round: the size of the first. Else 0. */
    int64_t first_size;
    GrowthKind kind;
} KeptBlock;

typedef struct {
    GrowthVec leaks; /* fastest first, like the next two */
    GrowthVec suspects;
    GrowthVec garbage; /* `steps` is the longest pile */
    VEC(KeptBlock) kept;
} Growths;

Growths growths_find(Arena *arena, const Program *program, const Attribution *attribution,
                     Window window);

#endif
