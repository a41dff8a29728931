/* One-line messages for the user. Their text is made safe for a terminal. */
#ifndef SNAPVIZ_CLI_TERMINAL_CONSOLE_H
#define SNAPVIZ_CLI_TERMINAL_CONSOLE_H

#include "model/summary.h"

bool console_wants_color(int descriptor);
/* 0 unless it is a terminal that knows its width. */
size_t console_columns(int descriptor);
/* These go to standard error. `subject`, a file's name, may be NULL. */
void console_error(const char *subject, const char *text);
void console_warning(const char *subject, const char *text);
void console_note(const char *subject, const char *text);
/* Says on standard output where a page went, and what it found. `finding` may be NULL. */
void console_written(const char *path, const Statement *finding);

#endif
