/* Judges every out-of-memory event on the state at that event. */
#ifndef SNAPVIZ_FINDINGS_OOMS_H
#define SNAPVIZ_FINDINGS_OOMS_H

#include "program/attribution.h"
#include "replay/recording.h"

OomVec ooms_find(Arena *arena, const Recording *recording, Window window,
                 const Attribution *attribution);

#endif
