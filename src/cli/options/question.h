/* What `what-if` is asked. */
#ifndef SNAPVIZ_CLI_OPTIONS_QUESTION_H
#define SNAPVIZ_CLI_OPTIONS_QUESTION_H

#include "cli/options/arguments.h"
#include "findings/what_if.h"

/* Reads --conf, --capacity and --change. Fails with STATUS_USAGE. */
Question question_new(Arena *arena, const Arguments *arguments, int64_t capacity);

#endif
