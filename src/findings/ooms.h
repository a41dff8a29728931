/* Judges every out-of-memory event on the state at that event. */
#ifndef SNAPVIZ_FINDINGS_OOMS_H
#define SNAPVIZ_FINDINGS_OOMS_H

#include "program/attribution.h"

OomVec ooms_find(Arena *arena, const History *history, const Attribution *attribution);

#endif
