/* Sets instructions out as a sentence, and as lines to paste. */
#ifndef SNAPVIZ_RENDER_TEXT_INSTRUCTIONS_LINES_H
#define SNAPVIZ_RENDER_TEXT_INSTRUCTIONS_LINES_H

#include "render/text/instructions/instruction.h"

/* All but its code, with no full stop. */
const char *instruction_sentence(Arena *arena, const Instruction *instruction);
/* The code that follows that sentence, for a plan of one change. */
TextVec lines_after_sentence(const Situation *situation);
/* For all the plan's changes. A comment says where each line goes, and a change with nothing to
 * type is a comment alone. */
TextVec lines_with_comments(const Situation *situation);

#endif
