#include "render/payload/payload_files.h"

#include "base/interner.h"
#include "base/numbers.h"
#include "base/text.h"
#include "program/stacks/frame_roles.h"

#include <string.h>

/* Each folder of a path is hashed, so one that no file system would take is not followed. */
enum { LONGEST_PATH = 4096 };

static const char *within_project(const Interner *folders, const char *path) {
    const char *name = path_tail(path, 1);
    for (const char *at = path; at < name && at - path < LONGEST_PATH; at++) {
        size_t length = (size_t)(at + 1 - path);
        if (strchr("/\\", *at) && interner_lookup(folders, path, length) != NO_INDEX) {
            return at + 1;
        }
    }
    return name;
}

void cut_to_projects(Arena *arena, TextVec *paths) {
    Interner folders = {.arena = arena};
    for (size_t i = 0; i < paths->count; i++) {
        const char *path = paths->items[i];
        size_t length = (size_t)(path_tail(path, 1) - path);
        /* The root is no project, though containers keep scripts there. */
        if (length > 1) {
            intern(&folders, path, length);
        }
    }
    for (size_t i = 0; i < paths->count; i++) {
        const char *path = paths->items[i];
        const char *installed = installed_part(normalised_path(arena, path));
        paths->items[i] =
            installed ? path + strlen(path) - strlen(installed) : within_project(&folders, path);
    }
}
