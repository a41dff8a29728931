/* A loop that does not train may gather its results and give them back when it ends, as with a
 * validation's predictions or a decoder's slices. That is no leak. */
#ifndef SNAPVIZ_PROGRAM_GROWTH_GATHERING_H
#define SNAPVIZ_PROGRAM_GROWTH_GATHERING_H

#include "program/growth/course.h"
#include "program/growth/series.h"

/* The moments at which the program trains, meets an OOM or ends. */
MomentVec find_interruptions(Arena *arena, const Program *program);
/* `growing` reaches from the first block of the growth to its last rise. */
bool is_gathered(const Program *program, const Attribution *attribution, const Series *series,
                 Judgement judgement, Window growing, const MomentVec *interruptions);

#endif
