#include "cli/options/help.h"

#include <string.h>

enum { OPTION_WIDTH = 25, SCREEN_WIDTH = 80 };

static void print_overview(FILE *stream) {
    fprintf(stream, "snapviz: %s\n\nUsage: snapviz [COMMAND] INPUT... [OPTIONS]\n\n",
            program_summary);
    for (Command command = 0; command < COMMAND_COUNT; command++) {
        fprintf(stream, "  %-10s %s\n", command_specs[command].name,
                command_specs[command].summary);
    }
    fputs(
        "\nAn INPUT is a memory snapshot, a profiler export, a saved summary, a folder of\n"
        "them, or - for standard input. `snapviz COMMAND --help` lists the options.\n\nExamples:\n",
        stream);
    fprintf(stream, "  %s\n  %s\n  %s\n  %s\n", command_specs[COMMAND_RECORD].examples[0],
            command_specs[COMMAND_REPORT].examples[0], command_specs[COMMAND_SUMMARY].examples[0],
            command_specs[COMMAND_CHECK].examples[0]);
    fprintf(stream, "\n%s\n", exit_statuses);
}

static void print_option(FILE *stream, Command command, Option option) {
    const OptionSpec *spec = &option_specs[option];
    int width = spec->letter ? fprintf(stream, "  -%c, ", spec->letter) : fprintf(stream, "  ");
    width += fprintf(stream, "--%s %s", spec->name, spec->value ? spec->value : "");
    width += fprintf(stream, "%*s%s", width < OPTION_WIDTH ? OPTION_WIDTH - width : 1, "",
                     option_help(command, option));
    const char *choices = option_choices(command, option);
    if (!choices) {
        fputs("\n", stream);
    } else if (width + strlen(": ") + strlen(choices) <= SCREEN_WIDTH) {
        fprintf(stream, ": %s\n", choices);
    } else {
        fprintf(stream, ":\n%*s%s\n", OPTION_WIDTH, "", choices);
    }
}

void help_print(FILE *stream, Command command) {
    if (command == COMMAND_COUNT) {
        print_overview(stream);
        return;
    }
    const CommandSpec *spec = &command_specs[command];
    fprintf(stream, "Usage: snapviz %s %s%s\n%c%s.", spec->name, spec->operands,
            command == COMMAND_RECORD ? "" : " [OPTIONS]", spec->summary[0] - 'a' + 'A',
            spec->summary + 1);
    if (*spec->aliases) {
        fprintf(stream, " Also answers to %s.", spec->aliases);
    }
    fputs("\n\n", stream);
    for (Option option = 0; option < OPTION_HELP; option++) {
        if (command_takes(command, option)) {
            print_option(stream, command, option);
        }
    }
    fputs("\nExamples:\n", stream);
    for (size_t i = 0; i < MOST_EXAMPLES && spec->examples[i]; i++) {
        fprintf(stream, "  %s\n", spec->examples[i]);
    }
}
