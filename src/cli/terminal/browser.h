#ifndef SNAPVIZ_CLI_TERMINAL_BROWSER_H
#define SNAPVIZ_CLI_TERMINAL_BROWSER_H

#include "base/arena.h"

#include <stdbool.h>

/* Starts $BROWSER, xdg-open or open on the file, without a shell and without waiting. Returns false
 * if none of them is there. */
bool browser_open(Arena *arena, const char *path);

#endif
