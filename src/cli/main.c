#include "base/large_blocks.h"
#include "cli/commands/commands.h"
#include "cli/files/output.h"
#include "cli/options/help.h"
#include "cli/record/record.h"
#include "cli/terminal/console.h"

#include <snapviz/snapviz.h>

typedef struct {
    int word_count;
    char **words;
    Arena *arena;
    Status status;
} Process;

static void run(void *context) {
    Process *process = context;
    process->arena = arena_new(NULL);
    const Arguments *arguments =
        arguments_split(process->arena, process->word_count, process->words);
    if (argument(arguments, OPTION_HELP)) {
        help_print(stdout, arguments->command_word ? arguments->command : COMMAND_COUNT);
        output_flush_stdout();
    } else if (argument(arguments, OPTION_VERSION)) {
        printf("snapviz %s\n", snapviz_version());
        output_flush_stdout();
    } else if (process->word_count == 0) {
        help_print(stderr, COMMAND_COUNT);
        process->status = STATUS_USAGE;
    } else {
        const Invocation *invocation = invocation_new(process->arena, arguments);
        if (invocation->command == COMMAND_RECORD) {
            record_run(process->arena, invocation);
        }
        command_run(process->arena, invocation, &process->status);
    }
}

int main(int argc, char **argv) {
    unmap_large_blocks_when_freed();
    output_handle_signals();
    Process process = {.word_count = argc > 0 ? argc - 1 : 0, .words = argv + 1};
    Error error;
    bool succeeded = attempt(run, &process, &error);
    /* Before the message, since this wipes the progress bar. */
    arena_free(process.arena);
    if (!succeeded && !output_pipe_was_closed()) {
        console_error(NULL, error.message);
        return (int)error.status;
    }
    return (int)process.status;
}
