/* A weight of m × n turns r × m numbers into r × n, so its size follows from those of two blocks
 * that a pass makes. */
#ifndef SNAPVIZ_PROGRAM_TIMELINE_SHAPES_H
#define SNAPVIZ_PROGRAM_TIMELINE_SHAPES_H

#include "program/timeline/program.h"
#include "program/timeline/size_counts.h"

typedef struct {
    SizeCounts inputs;   /* whatever the pass has at hand */
    SizeCounts products; /* what its weights gave */
} Shapes;

/* Counts a size, unless there are already too many different ones to try in pairs. */
void note_size(SizeCounts *counts, int64_t size);
Shapes shapes_of(Arena *arena, const Program *program, RequestRange range);
/* How many products a weight of this size could have given. */
int64_t possible_uses(const Shapes *shapes, int64_t weight);

#endif
