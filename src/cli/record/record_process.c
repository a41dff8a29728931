#include "cli/record/record_process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

extern char **environ;

enum {
    POLL_MS = 10,
    WITNESS_PATIENCE_MS = 200,
    /* Slurm sends SIGKILL 30 s after SIGTERM, and the report has yet to be written. */
    RECORDER_PATIENCE_MS = 20000,
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127,
    EXIT_BY_SIGNAL = 128,
};

static const int passed_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM};

/* A terminal, `timeout` and Slurm signal the command as well as its launcher, and many programs
 * take a second signal as "quit now". Nothing in a signal says who else got it, so an idle shell
 * stands beside the command: if a signal ends that too, it went to everyone. */
typedef struct {
    pid_t pid;    /* 0 if there is none */
    int lifeline; /* it also ends when this pipe closes */
} Witness;

typedef struct {
    pid_t command;
    Witness witness;
    sigset_t first_mask;
    const char *roster;
} Launcher;

static void pause_briefly(void) {
    nanosleep(&(struct timespec){.tv_nsec = POLL_MS * 1000000L}, NULL);
}

static void discard_pending(int signal_number) {
    struct sigaction action;
    sigaction(signal_number, &(struct sigaction){.sa_handler = SIG_IGN}, &action);
    sigaction(signal_number, &action, NULL);
}

/* Returns an errno value. */
static int spawn(const Launcher *launcher, pid_t *pid, char *const *words,
                 const posix_spawn_file_actions_t *actions) {
    /* snapviz ignores these two, and that would be inherited. */
    sigset_t restored;
    sigemptyset(&restored);
    sigaddset(&restored, SIGPIPE);
    sigaddset(&restored, SIGXFSZ);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &restored);
    posix_spawnattr_setsigmask(&attributes, &launcher->first_mask);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
    int error_number = posix_spawnp(pid, words[0], actions, &attributes, words, environ);
    posix_spawnattr_destroy(&attributes);
    return error_number;
}

static Witness witness_start(const Launcher *launcher) {
    int ends[2];
    if (pipe(ends) != 0) {
        return (Witness){.lifeline = -1};
    }
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
    char *words[] = {(char[]){"/bin/sh"}, (char[]){"-c"}, (char[]){"ulimit -c 0; read line"}, NULL};
    Witness witness = {.lifeline = ends[1]};
    if (spawn(launcher, &witness.pid, words, &actions) != 0) {
        witness.pid = 0;
    }
    posix_spawn_file_actions_destroy(&actions);
    close(ends[0]);
    return witness;
}

static void witness_stop(Witness *witness) {
    close(witness->lifeline);
    if (witness->pid > 0) {
        kill(witness->pid, SIGKILL);
        waitpid(witness->pid, NULL, 0);
    }
}

static bool witness_saw(Launcher *launcher, int signal_number) {
    Witness *witness = &launcher->witness;
    for (int waited = 0; witness->pid > 0 && waited < WITNESS_PATIENCE_MS; waited += POLL_MS) {
        int status;
        if (waitpid(witness->pid, &status, WNOHANG) > 0) {
            close(witness->lifeline);
            *witness = witness_start(launcher);
            return WIFSIGNALED(status) && WTERMSIG(status) == signal_number;
        }
        pause_briefly();
    }
    return false;
}

/* Signals the holder of each lock in a range, which a length of 0 leaves open. Returns how many. */
static int signal_lock_holders(int roster, off_t start, off_t length, int signal_number) {
    struct flock lock = {
        .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = start, .l_len = length};
    if (fcntl(roster, F_GETLK, &lock) != 0 || lock.l_type == F_UNLCK || lock.l_len != 1) {
        return 0;
    }
    int count = lock.l_pid > 0 && kill(lock.l_pid, signal_number) == 0;
    /* That lock need not have been the first. */
    off_t next = lock.l_start + 1;
    if (lock.l_start > start) {
        count += signal_lock_holders(roster, start, lock.l_start - start, signal_number);
    }
    if (length == 0 || next < start + length) {
        count += signal_lock_holders(roster, next, length == 0 ? 0 : start + length - next,
                                     signal_number);
    }
    return count;
}

/* Returns how many there are on this host. Signal 0 only counts them. */
static int signal_recorders(const Launcher *launcher, int signal_number) {
    int roster = open(launcher->roster, O_RDWR | O_CLOEXEC);
    if (roster < 0) {
        return 0;
    }
    int count = signal_lock_holders(roster, 0, 0, signal_number);
    close(roster);
    return count;
}

static void relay(Launcher *launcher, int signal_number) {
    if (signal_number == SIGURG) {
        signal_recorders(launcher, SIGURG);
    } else if (witness_saw(launcher, signal_number) && getpgid(launcher->command) == getpgrp()) {
        discard_pending(signal_number); /* `timeout` signals its child, and then the group */
    } else {
        kill(launcher->command, signal_number);
    }
}

/* Returns the command's wait status. */
static int relay_until_end(Launcher *launcher, const sigset_t *awaited) {
    int status = 0;
    while (waitpid(launcher->command, &status, WNOHANG) == 0) {
        int signal_number;
        if (sigwait(awaited, &signal_number) == 0 && signal_number != SIGCHLD) {
            relay(launcher, signal_number);
        }
    }
    return status;
}

/* A shell script dies of SIGTERM at once, while the Python that it started is still writing. */
static bool recorders_end(const Launcher *launcher) {
    for (int waited = 0; waited < RECORDER_PATIENCE_MS; waited += POLL_MS) {
        if (signal_recorders(launcher, 0) == 0) {
            return true;
        }
        pause_briefly();
    }
    return false;
}

static sigset_t signals_to_await(void) {
    sigset_t awaited;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGCHLD);
    sigaddset(&awaited, SIGURG);
    for (size_t i = 0; i < COUNT_OF(passed_signals); i++) {
        sigaddset(&awaited, passed_signals[i]);
    }
    return awaited;
}

static ProcessEnding ending_of(int status) {
    if (WIFSIGNALED(status)) {
        return (ProcessEnding){.exit_status = EXIT_BY_SIGNAL + WTERMSIG(status),
                               .signal_number = WTERMSIG(status)};
    }
    return (ProcessEnding){.exit_status = WEXITSTATUS(status)};
}

ProcessEnding process_run(Arena *arena, const TextVec *words, const char *roster) {
    char **copies = NEW_ARRAY(arena, char *, words->count + 1);
    for (size_t i = 0; i < words->count; i++) {
        copies[i] = arena_copy_text(arena, words->items[i]);
    }
    Launcher launcher = {.roster = roster};
    sigset_t awaited = signals_to_await();
    signal(SIGCHLD, SIG_DFL); /* if it were ignored, the command's status would be lost */
    sigprocmask(SIG_BLOCK, &awaited, &launcher.first_mask);

    ProcessEnding ending = {.start_error = spawn(&launcher, &launcher.command, copies, NULL)};
    if (ending.start_error) {
        ending.exit_status = ending.start_error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
    } else {
        launcher.witness = witness_start(&launcher);
        ending = ending_of(relay_until_end(&launcher, &awaited));
        witness_stop(&launcher.witness);
        ending.left_recorders = !recorders_end(&launcher);
    }
    /* What came while the command was ending was meant for it, and must not stop the report. */
    for (size_t i = 0; i < COUNT_OF(passed_signals); i++) {
        discard_pending(passed_signals[i]);
    }
    sigprocmask(SIG_SETMASK, &launcher.first_mask, NULL);
    return ending;
}

void process_end_like(ProcessEnding ending) {
    fflush(NULL);
    if (ending.signal_number) {
        /* A core file of the launcher's could replace the command's. */
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        signal(ending.signal_number, SIG_DFL);
        raise(ending.signal_number);
    }
    exit(ending.exit_status);
}
