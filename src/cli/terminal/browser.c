#include "cli/terminal/browser.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <unistd.h>

extern char **environ;

enum { LONGEST_FOLDER = 4096 };

static bool start(char *program, char *path) {
    posix_spawn_file_actions_t actions;
    if (posix_spawn_file_actions_init(&actions) != 0) {
        return false;
    }
    /* Or a browser that outlives us would hold a caller's pipes open. */
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++) {
        posix_spawn_file_actions_addopen(&actions, descriptor, "/dev/null", O_RDWR, 0);
    }
    char *words[] = {program, path, NULL};
    pid_t child;
    bool started = posix_spawnp(&child, program, &actions, NULL, words, environ) == 0;
    posix_spawn_file_actions_destroy(&actions);
    return started;
}

bool browser_open(Arena *arena, const char *path) {
    /* An absolute path cannot be taken for an option or an address. */
    char folder[LONGEST_FOLDER];
    const char *base = path[0] == '/' ? "" : getcwd(folder, sizeof folder);
    char *absolute =
        arena_printf(arena, "%s%s%s", base ? base : ".", path[0] == '/' ? "" : "/", path);
    const char *programs[] = {getenv("BROWSER"), "xdg-open", "open"};
    for (size_t i = 0; i < COUNT_OF(programs); i++) {
        if (programs[i] && *programs[i] && start(arena_copy_text(arena, programs[i]), absolute)) {
            return true;
        }
    }
    return false;
}
