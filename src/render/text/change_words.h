/* Says what a change or setting is, what it rests on, and what it costs. */
#ifndef SNAPVIZ_RENDER_TEXT_CHANGE_WORDS_H
#define SNAPVIZ_RENDER_TEXT_CHANGE_WORDS_H

#include "findings/study.h"

/* What is wrong: "Last step's gradients (3.72 GiB) are alive through the forward pass." */
const char *advice_cause(Arena *arena, const Advice *advice);
/* What to do, with no full stop: "Call zero_grad() (train.py:105:main) before the forward pass". */
const char *advice_action(Arena *arena, const Advice *advice);
/* What a prediction for it takes for granted, as a clause to follow "if"; or NULL. */
const char *advice_assumption(const Advice *advice);
/* "2 GiB" or "an estimated 2 GiB". */
const char *predicted_size(Arena *arena, const Advice *advice, int64_t bytes);
/* Ends the sentence of a prediction: its assumption, a full stop, and its price. */
const char *advice_ending(Arena *arena, const Advice *advice);
/* "Set PYTORCH_CUDA_ALLOC_CONF=...", with no full stop. */
const char *setting_action(Arena *arena, const SettingOption *option);
/* "free", or a few words on what the setting costs. */
const char *setting_price(const SettingOption *option);
/* "free", "slower" or "different numerics". */
const char *price_phrase(Price price);

const char *framework_name(Framework framework);

void statement_name_plan(Arena *arena, Statement *statement, const Plan *plan);
Statement saving_statement(Arena *arena, const DeviceStudy *device, const Plan *saving);

#endif
