/* The parts of program_read(), in order. Results go in `arena`. */
#ifndef SNAPVIZ_PROGRAM_TIMELINE_READING_H
#define SNAPVIZ_PROGRAM_TIMELINE_READING_H

#include "program/timeline/program.h"
#include "program/timeline/thresholds.h"

/* Cuts the trace into visits, and gives each request its life. */
void find_visits(Arena *arena, Program *program);
/* Parts calls of the model that follow each other with nothing in between. */
void part_calls(Arena *arena, Program *program);
void find_trends(Arena *arena, Program *program);
void find_passes(Arena *arena, Program *program);
void find_loops(Arena *arena, Program *program);
void find_stages(Arena *arena, Program *program);
/* Replaces all of those for a trace with no stacks. Each round becomes one visit. */
void find_loop_by_sizes(Arena *arena, Program *program);
History history_of(const Program *program);
void judge_survival(Arena *arena, const Program *program, Workload *workload);

typedef struct {
    uint32_t first;
    uint32_t end;
} VisitRange;

bool visits_have(const Program *program, VisitRange visits, uint32_t cues);
/* Whether the loop that is about to be added only fills a list or goes through a model's layers.
 * `most_visits` are those of its busiest place. */
bool is_false_loop(Arena *arena, const Program *program, const Loop *loop, VisitRange visits,
                   uint32_t most_visits);

void join_rounds_of_a_step(Arena *arena, const Program *program, Loop *loop, VisitRange visits);

/* A call of Optimizer.step(), going by the annotations. */
typedef struct {
    Window moments;
    StringId name;
} Update;

typedef VEC(Update) UpdateVec;

UpdateVec annotated_updates(Arena *arena, const Recording *recording);

#endif
