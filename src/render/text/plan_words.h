/* Says what the whole step needs, how much of that is fixed, and the plan with which it fits. */
#ifndef SNAPVIZ_RENDER_TEXT_PLAN_WORDS_H
#define SNAPVIZ_RENDER_TEXT_PLAN_WORDS_H

#include "findings/study.h"

/* The first sentences after an OOM whose step needs more than there is; else NULL. */
const char *need_headline(Arena *arena, const DeviceStudy *device, const Incident *incident);
/* Adds what the step needs, unless the headline has said it, and what that figure rests on. */
void describe_whole_step(Arena *arena, const DeviceStudy *device, const Incident *incident,
                         Statement *statement);
/* Says how much is fixed, and so whether any batch could fit. NULL if the floor is unknown. */
const char *floor_sentence(Arena *arena, const DeviceStudy *device, int64_t capacity);
/* Makes the plan the statement's remedy. */
void statement_give_plan(Arena *arena, const DeviceStudy *device, const Plan *plan,
                         Statement *statement);

#endif
