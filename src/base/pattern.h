/* The regular expressions that options take. */
#ifndef SNAPVIZ_BASE_PATTERN_H
#define SNAPVIZ_BASE_PATTERN_H

#include "base/arena.h"

#include <regex.h>

/* POSIX extended. It lasts as long as the arena. A bad one fails as wrong usage of `option`. */
const regex_t *pattern_compile(Arena *arena, const char *option, const char *text);

#endif
