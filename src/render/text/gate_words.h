/* The results of `check`, in words. */
#ifndef SNAPVIZ_RENDER_TEXT_GATE_WORDS_H
#define SNAPVIZ_RENDER_TEXT_GATE_WORDS_H

#include "compare/gate.h"

/* The file and device, and how much of the recording was checked. */
const char *result_subject(Arena *arena, const RuleResult *result);
/* The measured value and the limit, or what stood in the way. */
const char *result_text(Arena *arena, const Gate *gate, const RuleResult *result);
/* The sites responsible for a failure, or NULL. */
const char *result_blame(Arena *arena, const RuleResult *result);
/* "3 passed, 1 failed, 0 not checked" */
const char *gate_tally(Arena *arena, const Gate *gate);
/* Names the leaks that --allow-leak let through, or is NULL if there are none. */
const char *result_excuse(Arena *arena, const RuleResult *result);

#endif
