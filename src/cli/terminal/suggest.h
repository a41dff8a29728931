#ifndef SNAPVIZ_CLI_TERMINAL_SUGGEST_H
#define SNAPVIZ_CLI_TERMINAL_SUGGEST_H

#include "base/arena.h"

/* The word of a '|'-separated list that `word` is most likely a slip for, or NULL. */
const char *suggest(Arena *arena, const char *list, const char *word);

#endif
