#include "cli/commands.h"
#include "cli/console.h"
#include "cli/help.h"
#include "cli/output.h"
#include "cli/record.h"

#include <snapviz/snapviz.h>

typedef struct {
    int word_count;
    char **words;
    Arena *arena;
    Status status;
} Program;

static void run(void *context) {
    Program *program = context;
    program->arena = arena_new(NULL);
    const Arguments *arguments =
        arguments_split(program->arena, program->word_count, program->words);
    if (argument(arguments, OPTION_HELP)) {
        help_print(stdout, arguments->command_word ? arguments->command : COMMAND_COUNT);
        output_flush_stdout();
    } else if (argument(arguments, OPTION_VERSION)) {
        printf("snapviz %s\n", snapviz_version());
        output_flush_stdout();
    } else if (program->word_count == 0) {
        help_print(stderr, COMMAND_COUNT);
        program->status = STATUS_USAGE;
    } else {
        const Invocation *invocation = invocation_new(program->arena, arguments);
        if (invocation->command == COMMAND_RECORD) {
            record_run(program->arena, invocation);
        }
        command_run(program->arena, invocation, &program->status);
    }
}

int main(int argc, char **argv) {
    output_handle_signals();
    Program program = {.word_count = argc > 0 ? argc - 1 : 0, .words = argv + 1};
    Error error;
    bool succeeded = attempt(run, &program, &error);
    /* Before the message, since this wipes the progress bar. */
    arena_free(program.arena);
    if (!succeeded && !output_pipe_was_closed()) {
        console_error(NULL, error.message);
        return (int)error.status;
    }
    return (int)program.status;
}
