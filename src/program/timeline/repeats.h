/* Finds what repeats among a run of requests, by the lines of Python that made them. */
#ifndef SNAPVIZ_PROGRAM_TIMELINE_REPEATS_H
#define SNAPVIZ_PROGRAM_TIMELINE_REPEATS_H

#include "program/timeline/roles.h"

/* Cuts a range wherever its first line comes up anew, and returns where each part starts. A cut is
 * made only if `may_cut`, when given, allows it. */
IndexVec cut_at_first_line(Arena *arena, const Program *program, RequestRange range,
                           bool (*may_cut)(const Program *program, RequestRange before));

/* After how many parts their lines repeat, or 0 if they do not. The first part may have extras, and
 * with `ends_early` the last may be short. */
size_t period_of_parts(Arena *arena, const Program *program, const IndexVec *starts, uint32_t end,
                       bool ends_early);

static inline uint32_t line_of_request(const Program *program, size_t request) {
    return program->cues->of_stack[request_at(program->run, request)->stack].line;
}

/* Whether a request is one of the program's own, and would be made again in another round. */
static inline bool is_routine(const Program *program, size_t request) {
    return is_traced(request_at(program->run, request)) &&
           !is_workspace(program, (uint32_t)request) && !program->lives[request].is_cached_cast &&
           !request_has(program, request, CUE_COMPILING | CUE_BUCKET);
}

#endif
