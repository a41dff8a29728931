/* Judges every out-of-memory event on the state at that event. */
#ifndef SNAPVIZ_FINDINGS_OOMS_H
#define SNAPVIZ_FINDINGS_OOMS_H

#include "program/timeline/program.h"

/* Those within a window, in order. What replay and projection add is left unknown. */
OomVec ooms_find(Arena *arena, const Program *program, const Attribution *attribution,
                 Window window);

#endif
