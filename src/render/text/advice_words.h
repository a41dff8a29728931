/* Says what to do for a change or a plan, and what to type, in the words of the framework in use.
 */
#ifndef SNAPVIZ_RENDER_TEXT_ADVICE_WORDS_H
#define SNAPVIZ_RENDER_TEXT_ADVICE_WORDS_H

#include "findings/study.h"

/* What to type for all of a plan's changes and its setting. A comment says where each line goes,
 * and a change with nothing to type is a comment alone. */
TextVec plan_lines(Arena *arena, const DeviceStudy *device, const Plan *plan);
/* The same for a saving, or nothing where that would only repeat its label. */
TextVec saving_lines(Arena *arena, const DeviceStudy *device, const Plan *saving);

/* A sentence that can be followed by itself, with no full stop: "Free the gradients right after
 * optimizer.step(): optimizer.zero_grad()". */
const char *advice_action(Arena *arena, const DeviceStudy *device, const Advice *advice);

/* Gives a statement the remedy of a plan of one change or setting: what to do, then `outcome` if
 * that is not NULL, then the price. What to type goes into its lines to paste. */
void statement_advise(Arena *arena, const DeviceStudy *device, const Plan *plan,
                      const char *outcome, Statement *statement);

void statement_name_plan(Arena *arena, Statement *statement, const Plan *plan);
Statement saving_statement(Arena *arena, const DeviceStudy *device, const Plan *saving);

#endif
