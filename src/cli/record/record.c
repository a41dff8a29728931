#include "cli/record/record.h"

#include "cli/commands/commands.h"
#include "cli/record/record_folder.h"
#include "cli/record/record_process.h"
#include "cli/terminal/console.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

typedef struct {
    Arena *arena;
    const Invocation *invocation;
    RecordFolder folder;
} Launch;

static void set_variable(const char *name, const char *value) {
    if (setenv(name, value, 1) != 0) {
        fail_out_of_memory();
    }
}

/* settings.py in src/record reads these. */
static void pass_settings(const Launch *launch, const char *roster_prefix) {
    Arena *arena = launch->arena;
    const RecordOptions *options = &launch->invocation->record;
    set_variable("SNAPVIZ_RECORD_FOLDER", launch->folder.absolute);
    set_variable("SNAPVIZ_RECORD_ROSTER", roster_prefix);
    set_variable("SNAPVIZ_RECORD_MAX_ENTRIES",
                 arena_printf(arena, "%" PRId64, options->max_entries));
    set_variable("SNAPVIZ_RECORD_STACKS", options->python_stacks_only ? "python" : "all");
    set_variable("SNAPVIZ_RECORD_STEPS", arena_printf(arena, "%" PRId64, options->steps));
    set_variable("SNAPVIZ_RECORD_THEN_EXIT", options->then_exit ? "1" : "0");
    set_variable("SNAPVIZ_RECORD_QUIET", launch->invocation->quiet ? "1" : "0");
    /* An empty entry would put the working folder on the path. */
    const char *path = getenv("PYTHONPATH");
    set_variable("PYTHONPATH", arena_printf(arena, "%s%s%s", launch->folder.recorder,
                                            path && *path ? ":" : "", path ? path : ""));
}

static void write_report(void *context) {
    const Launch *launch = context;
    Arena *arena = launch->arena;
    bool quiet = launch->invocation->quiet;
    Arguments arguments = {.command = COMMAND_REPORT,
                           .operands = record_folder_snapshots(arena, &launch->folder)};
    if (arguments.operands.count == 0) {
        if (!quiet) {
            console_warning(NULL, "nothing was recorded: no process used a GPU through PyTorch, or "
                                  "it was killed, or ran with -I, -E or a new PYTHONPATH");
        }
        return;
    }
    VEC_PUSH(arena, &arguments.values[OPTION_OUTPUT], launch->folder.report);
    if (quiet) {
        VEC_PUSH(arena, &arguments.values[OPTION_QUIET], "");
    }
    /* Standard output is the command's alone. */
    dup2(STDERR_FILENO, STDOUT_FILENO);
    Status status = STATUS_OK;
    command_run(arena, invocation_new(arena, &arguments), &status);
}

void record_run(Arena *arena, const Invocation *invocation) {
    Launch launch = {arena_new(arena), invocation};
    Arena *while_running = arena_new(arena);
    launch.folder = record_folder_prepare(launch.arena, while_running, invocation->output);
    if (launch.folder.is_shared && !invocation->quiet) {
        console_note(invocation->output,
                     "another snapviz is recording here, so the report will "
                     "cover both; unless they are one job, give each its own -o");
    }
    /* Each host has a roster of its own, since a process id means nothing on another. */
    const char *roster_prefix = arena_printf(arena, "%s/roster-", launch.folder.recorder);
    struct utsname host = {0};
    uname(&host);
    pass_settings(&launch, roster_prefix);

    ProcessEnding ending = process_run(arena, &invocation->inputs,
                                       arena_printf(arena, "%s%s", roster_prefix, host.nodename));
    arena_free(while_running);
    if (ending.left_recorders && !invocation->quiet) {
        console_warning(NULL, "the command has left processes running that still record; the "
                              "report lacks what they write later");
    }
    Error error;
    if (ending.start_error) {
        console_error(invocation->inputs.items[0],
                      arena_printf(arena, "cannot run: %s", strerror(ending.start_error)));
    } else if (!attempt(write_report, &launch, &error)) {
        console_error(NULL, error.message);
    }
    arena_free(launch.arena);
    process_end_like(ending);
}
