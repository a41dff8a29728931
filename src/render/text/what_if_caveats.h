/* Says what an answer of `what-if` rests on, and what it cannot know. */
#ifndef SNAPVIZ_RENDER_TEXT_WHAT_IF_CAVEATS_H
#define SNAPVIZ_RENDER_TEXT_WHAT_IF_CAVEATS_H

#include "findings/what_if.h"

TextVec grounds_caveats(Arena *arena, const Grounds *grounds);
/* Those of its grounds, and what each of its changes assumes. */
TextVec prediction_caveats(Arena *arena, const Prediction *prediction);

#endif
