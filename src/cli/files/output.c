#include "cli/files/output.h"

#include "base/numbers.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/files/inputs.h"
#include "cli/terminal/console.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40, LONGEST_LINK = 4096 };

struct Output {
    Sink sink;
    Out text;
    const char *name;   /* for messages */
    const char *target; /* NULL when written directly */
    int descriptor;
};

static const int fatal_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};

/* Process-wide, because a signal handler has to find it. */
static _Atomic(const char *) temporary_path;
static bool pipe_was_closed;

static void remove_temporary(void) {
    const char *path = atomic_exchange(&temporary_path, NULL);
    if (path) {
        unlink(path);
    }
}

static void die_cleanly(int signal_number) {
    remove_temporary();
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

void output_handle_signals(void) {
    /* Both then show up as errors from write(). */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++) {
        struct sigaction action;
        sigaction(fatal_signals[i], NULL, &action);
        if (action.sa_handler != SIG_IGN) {
            action.sa_handler = die_cleanly;
            sigaction(fatal_signals[i], &action, NULL);
        }
    }
}

bool output_pipe_was_closed(void) {
    return pipe_was_closed;
}

static _Noreturn void fail_to_write(const Output *output) {
    int error_number = errno;
    pipe_was_closed = error_number == EPIPE;
    fail_system(STATUS_BAD_OUTPUT,
                arena_printf(output->text.arena, "%s: cannot write", output->name), error_number);
}

void output_flush_stdout(void) {
    if (fflush(stdout) != 0 || ferror(stdout)) {
        pipe_was_closed = errno == EPIPE;
        fail_system(STATUS_BAD_OUTPUT, "standard output: cannot write", errno);
    }
}

static bool is_regular(const char *path, int standard_stream, struct stat *status) {
    return (text_equal(path, "-") ? fstat(standard_stream, status) : stat(path, status)) == 0 &&
           S_ISREG(status->st_mode);
}

bool output_is(const char *output, const char *path) {
    struct stat target;
    struct stat source;
    return is_regular(output, STDOUT_FILENO, &target) && is_regular(path, STDIN_FILENO, &source) &&
           target.st_dev == source.st_dev && target.st_ino == source.st_ino;
}

void output_protect(const char *output, const char *input) {
    if (!text_equal(output, "-") && output_is(output, input)) {
        fail(STATUS_USAGE, "%s: is also an input, and will not be overwritten; choose another -o",
             output);
    }
}

void output_protect_recording(const char *output, bool is_export) {
    Content content = is_regular_file(output) ? load_probe(output) : CONTENT_OTHER;
    if (content == CONTENT_RECORDING || (content == CONTENT_AMOUNTS && !is_export)) {
        fail(STATUS_USAGE,
             "%s: holds a recording, and will not be overwritten; is the name after -o missing?",
             output);
    }
}

static void write_all(Sink *sink, const char *bytes, size_t length) {
    Output *output = (Output *)sink;
    while (length > 0) {
        ssize_t written = write(output->descriptor, bytes, length);
        if (written < 0 && errno != EINTR) {
            fail_to_write(output);
        }
        bytes += written > 0 ? written : 0;
        length -= written > 0 ? (size_t)written : 0;
    }
}

static int folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

/* Renaming onto a link would replace the link instead of the file that it names. */
static const char *follow_links(Arena *arena, const char *path) {
    char link[LONGEST_LINK];
    ssize_t length;
    for (int i = 0; i < MOST_LINKS && (length = readlink(path, link, sizeof link)) > 0; i++) {
        path = arena_printf(arena, "%.*s%.*s", link[0] == '/' ? 0 : folder_length(path), path,
                            (int)length, link);
    }
    return path;
}

static void open_temporary(Arena *arena, Output *output, const struct stat *existing) {
    output->target = follow_links(arena, output->name);
    if (existing && access(output->target, W_OK) != 0) {
        fail_to_write(output);
    }
    char *path =
        arena_printf(arena, "%.*s.snapviz-XXXXXX", folder_length(output->target), output->target);
    /* Published first: mkstemp() fills the name in before it creates the file. */
    atomic_store(&temporary_path, path);
    output->descriptor = mkstemp(path);
    if (output->descriptor < 0) {
        atomic_store(&temporary_path, NULL);
        fail_to_write(output);
    }
    mode_t mask = umask(0);
    umask(mask);
    fchmod(output->descriptor, existing ? existing->st_mode & 0777 : 0666 & ~mask);
}

/* The open descriptor that a path stands for, or -1. The file behind one must not be replaced. */
static int named_descriptor(const char *path) {
    static const char *const folders[] = {"/dev/fd/", "/proc/self/fd/"};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        int64_t number;
        if (starts_with(path, folders[i]) && parse_integer(path + strlen(folders[i]), &number)) {
            return (int)clamp_i64(number, -1, INT32_MAX);
        }
    }
    if (text_equal(path, "-") || text_equal(path, "/dev/stdout")) {
        return STDOUT_FILENO;
    }
    return text_equal(path, "/dev/stderr") ? STDERR_FILENO : -1;
}

static void abandon(void *resource) {
    Output *output = resource;
    if (output->descriptor > STDERR_FILENO) {
        close(output->descriptor);
    }
    remove_temporary();
}

Output *output_open(Arena *arena, const char *path, Dialect dialect) {
    /* Acquired first, so that the temporary's name is still there when abandon() runs. */
    Arena *names = arena_new(arena);
    Output *output = arena_resource(arena, sizeof *output, abandon);
    *output = (Output){
        {write_all}, {.arena = arena, .dialect = dialect, .sink = &output->sink}, path, NULL, -1};
    struct stat status;
    bool exists = stat(path, &status) == 0;
    int descriptor = named_descriptor(path);
    if (descriptor >= 0) {
        output->name = descriptor == STDOUT_FILENO ? "standard output" : path;
        output->descriptor = descriptor;
        output->text.color = dialect == DIALECT_TERMINAL && console_wants_color(descriptor);
        output->text.columns = dialect == DIALECT_TERMINAL ? console_columns(descriptor) : 0;
    } else if (exists && !S_ISREG(status.st_mode)) {
        output->descriptor = open(path, O_WRONLY | O_CLOEXEC);
        if (output->descriptor < 0) {
            fail_to_write(output);
        }
    } else {
        open_temporary(names, output, exists ? &status : NULL);
    }
    return output;
}

Out *output_text(Output *output) {
    return &output->text;
}

bool output_commit(Output *output) {
    out_flush(&output->text);
    if (!output->target) {
        return false;
    }
    int descriptor = output->descriptor;
    output->descriptor = -1;
    if (close(descriptor) != 0 || rename(atomic_load(&temporary_path), output->target) != 0) {
        fail_to_write(output);
    }
    atomic_store(&temporary_path, NULL);
    return true;
}
