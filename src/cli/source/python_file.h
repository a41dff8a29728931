/* Enough of a Python file's structure to tell which function each line is in. Code is often edited
 * after it was recorded, and a line that has moved into another function must not be shown. */
#ifndef SNAPVIZ_CLI_SOURCE_PYTHON_FILE_H
#define SNAPVIZ_CLI_SOURCE_PYTHON_FILE_H

#include "base/vec.h"

typedef struct PythonFile PythonFile;

/* It refers to `text`, which ends with a NUL. */
PythonFile *python_file_parse(Arena *arena, const char *text);
/* The line without its indentation, or NULL unless it is code that a frame of that function could
 * be at. Lines count from 1. Every module has a `forward`, so a line of one starts with its class:
 * "[Net] x = f(x)". */
const char *python_line(Arena *arena, const PythonFile *file, uint32_t line, const char *function);

#endif
