/* Home folders, which name their user. What is made to be shared spells them "~". */
#ifndef SNAPVIZ_BASE_HOME_H
#define SNAPVIZ_BASE_HOME_H

#include "base/arena.h"

/* `text` itself, unless a path in it starts in a home folder of Linux, macOS or Windows. */
const char *without_homes(Arena *arena, const char *text);

#endif
