/* Splits the command line into a command, its operands and its options, without judging values. */
#ifndef SNAPVIZ_CLI_OPTIONS_ARGUMENTS_H
#define SNAPVIZ_CLI_OPTIONS_ARGUMENTS_H

#include "base/vec.h"
#include "cli/options/reference.h"

typedef struct {
    Command command;
    const char *command_word; /* as typed; NULL when the default command is meant */
    TextVec operands;
    TextVec values[OPTION_COUNT]; /* for each time that an option is given; "" for a flag */
} Arguments;

/* Fails with STATUS_USAGE. */
Arguments *arguments_split(Arena *arena, int count, char **words);

/* The last value given, or NULL. */
static inline const char *argument(const Arguments *arguments, Option option) {
    const TextVec *values = &arguments->values[option];
    return values->count > 0 ? VEC_LAST(values) : NULL;
}

#endif
