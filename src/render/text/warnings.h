/* What is missing from a recording, what that means for the figures, and how to record better. */
#ifndef SNAPVIZ_RENDER_TEXT_WARNINGS_H
#define SNAPVIZ_RENDER_TEXT_WARNINGS_H

#include "findings/study.h"

#define RECORD_HISTORY "torch.cuda.memory._record_memory_history()"

TextVec warnings_for(Arena *arena, const Study *study);

#endif
