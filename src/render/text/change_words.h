/* Says what a change is, what it rests on, and what it costs. */
#ifndef SNAPVIZ_RENDER_TEXT_CHANGE_WORDS_H
#define SNAPVIZ_RENDER_TEXT_CHANGE_WORDS_H

#include "changes/search/plan.h"

/* A few plain words, to stand beside its name: "Gradient checkpointing". */
const char *change_label(Change change);
/* The same for a name in a summary. One of a later release is its own label. */
const char *label_of_name(const char *name);

/* What is wrong: "Last step's gradients (3.72 GiB) are alive through the forward pass." */
const char *advice_cause(Arena *arena, const Advice *advice);
/* The same and a space, to go before what comes of a remedy for an OOM. It is "" for a plan whose
 * cause is plain, or is the headline already. */
const char *remedy_cause(Arena *arena, const Plan *plan);
/* What a prediction for it takes for granted, as a clause to follow "if"; or NULL. */
const char *advice_assumption(const Advice *advice);
/* "Each step is then slower.", or NULL for a change that is free. */
const char *advice_price(const Advice *advice);
/* `opening`, followed by the prices of a plan's changes, each said once. */
const char *plan_prices(Arena *arena, const Plan *plan, const char *opening);
/* "2 GiB" or "about 2 GiB". */
const char *predicted_size(Arena *arena, const Plan *plan, int64_t bytes);
/* "free", "slower" or "changes results". */
const char *price_phrase(Price price);

#endif
