/* Breaks text into lines. */
#ifndef SNAPVIZ_RENDER_WRITE_WRAP_H
#define SNAPVIZ_RENDER_WRITE_WRAP_H

#include "base/vec.h"

typedef enum {
    LONG_WORDS_STAY_WHOLE, /* so that a path or a setting can be copied */
    LONG_WORDS_ARE_CUT,
} LongWords;

/* At least one line, each of at most `room` characters, which may be 0 only for no text. */
TextVec wrap_lines(Arena *arena, const char *text, size_t room, LongWords long_words);

#endif
