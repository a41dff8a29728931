/* Every command and option. Parsing, help, the man page and the completions all come from here. */
#ifndef SNAPVIZ_CLI_OPTIONS_REFERENCE_H
#define SNAPVIZ_CLI_OPTIONS_REFERENCE_H

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    COMMAND_REPORT,
    COMMAND_TIMELINE,
    COMMAND_SEGMENTS,
    COMMAND_FLAMEGRAPH,
    COMMAND_COMPARE,
    COMMAND_SUMMARY,
    COMMAND_EVENTS,
    COMMAND_EXPORT,
    COMMAND_WHAT_IF,
    COMMAND_CHECK,
    COMMAND_RECORD,
    COMMAND_COUNT,
} Command;

enum { MOST_EXAMPLES = 3, ANY_NUMBER = 0 };

typedef struct {
    const char *name;
    const char *aliases; /* separated by '|', like every list here */
    const char *operands;
    int operand_count;
    const char *summary;
    const char *formats; /* the first is the default */
    const char *examples[MOST_EXAMPLES];
} CommandSpec;

typedef enum {
    OPTION_OUTPUT,
    OPTION_FORMAT,
    OPTION_DEVICE,
    OPTION_AT,
    OPTION_FROM,
    OPTION_TO,
    OPTION_GROUP_BY,
    OPTION_FRAMES,
    OPTION_CATEGORY,
    OPTION_SOURCE,
    OPTION_SEGMENTS,
    OPTION_FILTER_FREED,
    OPTION_IMAGE,
    OPTION_STATIC,
    OPTION_FRAGMENT,
    OPTION_TITLE,
    OPTION_OPEN,
    OPTION_CONF,
    OPTION_CAPACITY,
    OPTION_CHANGE,
    OPTION_MAX_PEAK,
    OPTION_MAX_RESERVED,
    OPTION_BASELINE,
    OPTION_MAX_GROWTH,
    OPTION_NO_OOM,
    OPTION_NO_LEAK,
    OPTION_ALLOW_LEAK,
    OPTION_STRICT,
    OPTION_MAX_ENTRIES,
    OPTION_STACKS,
    OPTION_STEPS,
    OPTION_THEN_EXIT,
    OPTION_MAX_INPUT,
    OPTION_JOBS,
    OPTION_QUIET,
    OPTION_HELP,
    OPTION_VERSION,
    OPTION_COUNT,
} Option;

typedef struct {
    const char *name;
    char letter;
    const char *value;   /* its placeholder; NULL for a flag */
    const char *choices; /* NULL when the value is free */
    unsigned commands;   /* a bit for each command that takes it */
    const char *help;
} OptionSpec;

extern const CommandSpec command_specs[COMMAND_COUNT];
extern const OptionSpec option_specs[OPTION_COUNT];
extern const char program_summary[];
extern const char exit_statuses[];

bool command_takes(Command command, Option option);
const char *option_help(Command command, Option option);
/* The option's choices for this command, or NULL. COMMAND_COUNT stands for any. */
const char *option_choices(Command command, Option option);
/* The position of `word` in a list, or -1. */
int list_position(const char *list, const char *word);

#endif
