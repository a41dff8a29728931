/* The stages of program_read(), in order. Results go in `arena`. */
#ifndef SNAPVIZ_PROGRAM_STAGES_H
#define SNAPVIZ_PROGRAM_STAGES_H

#include "program/program.h"

/* Cuts the trace into visits, and gives each request its life. */
void find_visits(Arena *arena, Program *program);
/* Parts calls of the model that follow each other with nothing in between, and finds their trends.
 */
void part_calls(Arena *arena, Program *program);
void find_passes(Arena *arena, Program *program);
void find_loops(Arena *arena, Program *program);
/* Replaces all of those for a trace with no stacks. Each round becomes one visit. */
void find_loop_by_sizes(Arena *arena, Program *program);

/* When each call of Optimizer.step() began, going by the annotations. */
MomentVec annotated_updates(Arena *arena, const Recording *recording);

#endif
