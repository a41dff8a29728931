/* The text of the lines that sites and frames name, as --source found it. */
#ifndef SNAPVIZ_RENDER_WRITE_SOURCE_LINES_H
#define SNAPVIZ_RENDER_WRITE_SOURCE_LINES_H

#include "base/interner.h"

/* Start one as {.names = {.arena = arena}}. */
typedef struct SourceLines {
    Interner names;
    TextVec lines; /* by name; NULL where none is known */
} SourceLines;

/* Copies both. `line` may be NULL. A name that is given different lines gets none, since it could
 * be either. */
void source_lines_add(SourceLines *sources, const char *name, const char *line);
/* The line for "train.py:31:step", or NULL. `sources` may be NULL. */
const char *source_line(const SourceLines *sources, const char *name);

#endif
