/* A progress bar on standard error, once work has taken a second. Only a terminal gets one. */
#ifndef SNAPVIZ_CLI_TERMINAL_PROGRESS_H
#define SNAPVIZ_CLI_TERMINAL_PROGRESS_H

#include "base/arena.h"

#include <stdatomic.h>
#include <stdint.h>

/* Returns the counter of bytes read, or NULL if there will be no bar. `total` is 0 when unknown.
 * The bar is wiped when the arena is freed. */
atomic_llong *progress_start(Arena *arena, int64_t total);

#endif
