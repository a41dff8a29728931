#define _XOPEN_SOURCE 700 /* NOLINT: the documented way to ask for realpath() */

#include "cli/source/source_folder.h"

#include "base/interner.h"
#include "base/numbers.h"
#include "base/text.h"
#include "cli/files/inputs.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_SOURCE_FILE = 16 << 20 };

typedef struct {
    const char *path;   /* absolute */
    const char *target; /* the same without links */
    size_t depth;       /* the parts of its path below the folder */
} SourceFile;

typedef VEC(SourceFile) SourceFileVec;

struct SourceFolder {
    Arena *arena;
    const char *root; /* without links, and with a slash at its end */
    Interner names;
    VEC(SourceFileVec) files; /* by name */
};

static void add_file(SourceFolder *folder, const char *path, size_t depth) {
    char target[PATH_MAX];
    if (!realpath(path, target) || !starts_with(target, folder->root)) {
        return;
    }
    Arena *arena = folder->arena;
    uint32_t name = intern_text(&folder->names, path_tail(path, 1));
    if (name == folder->files.count) {
        VEC_PUSH(arena, &folder->files, (SourceFileVec){0});
    }
    VEC_PUSH(arena, &folder->files.items[name],
             (SourceFile){arena_copy_text(arena, path), arena_copy_text(arena, target), depth});
}

/* A link to a folder is not followed: what it leads to is either found anyway, or outside. */
static void add_folder(SourceFolder *folder, const char *path, size_t depth) {
    Arena *scratch = arena_new(folder->arena);
    TextVec entries = {0};
    list_whole_folder(scratch, path, &entries);
    for (size_t i = 0; i < entries.count; i++) {
        const char *entry = entries.items[i];
        struct stat status;
        if (ends_with(entry, ".py")) {
            add_file(folder, entry, depth + 1);
        } else if (lstat(entry, &status) == 0 && S_ISDIR(status.st_mode)) {
            add_folder(folder, entry, depth + 1);
        }
    }
    arena_free(scratch);
}

const SourceFolder *source_folder_open(Arena *arena, const char *path) {
    char root[PATH_MAX];
    /* With the slash, a file is refused too. */
    if (!*path || !realpath(arena_printf(arena, "%s/", path), root) ||
        access(root, R_OK | X_OK) != 0) {
        fail_system(STATUS_USAGE, arena_printf(arena, "--source takes a folder, not '%s'", path),
                    *path ? errno : ENOENT);
    }
    SourceFolder *folder = NEW(arena, SourceFolder);
    *folder = (SourceFolder){arena, arena_printf(arena, "%s%s", root, root[1] ? "/" : ""),
                             .names = {.arena = arena}};
    add_folder(folder, folder->root, 0);
    return folder;
}

static bool is_separator(char character) {
    return character == '/' || character == '\\';
}

/* How many whole parts two paths share at their ends. */
static size_t shared_parts(const char *left, const char *right) {
    size_t i = strlen(left);
    size_t j = strlen(right);
    size_t parts = 0;
    for (;; i--, j--) {
        bool left_ends = i == 0 || is_separator(left[i - 1]);
        bool right_ends = j == 0 || is_separator(right[j - 1]);
        parts += left_ends && right_ends;
        if (i == 0 || j == 0 || (left[i - 1] != right[j - 1] && !(left_ends && right_ends))) {
            return parts;
        }
    }
}

/* An installed package's file must match from the package's name on. Otherwise the user's linear.py
 * would pass for PyTorch's. */
static size_t parts_needed(const char *recorded) {
    const char *packages = strstr(recorded, "-packages");
    size_t parts = 0;
    for (const char *at = packages; at && is_separator(packages[strlen("-packages")]) && *at;
         at++) {
        parts += is_separator(*at);
    }
    return parts;
}

static const SourceFile *best_match(const SourceFolder *folder, const char *recorded) {
    const char *name = path_tail(recorded, 1);
    uint32_t id = interner_lookup(&folder->names, name, strlen(name));
    const SourceFile *best = NULL;
    size_t best_score = 0;
    for (size_t i = 0; id != NO_INDEX && i < folder->files.items[id].count; i++) {
        const SourceFile *file = &folder->files.items[id].items[i];
        size_t shared = shared_parts(file->path, recorded);
        /* Among equals, one whose whole path below the folder matches wins. */
        size_t score = 2 * shared + (shared >= file->depth);
        if (shared >= parts_needed(recorded) && score >= best_score) {
            best = score > best_score ? file : NULL;
            best_score = score;
        }
    }
    return best;
}

static void close_descriptor(void *resource) {
    const int *descriptor = resource;
    if (*descriptor >= 0) {
        close(*descriptor);
    }
}

const char *source_folder_read(Arena *arena, const SourceFolder *folder, const char *recorded) {
    const SourceFile *file = best_match(folder, recorded);
    if (!file) {
        return NULL;
    }
    Arena *scratch = arena_new(arena);
    int *descriptor = arena_resource(scratch, sizeof(int), close_descriptor);
    /* A pipe would block without O_NONBLOCK. */
    *descriptor = open(file->target, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    struct stat status;
    char *text = NULL;
    if (*descriptor >= 0 && fstat(*descriptor, &status) == 0 && S_ISREG(status.st_mode) &&
        status.st_size <= LARGEST_SOURCE_FILE) {
        text = NEW_ARRAY(arena, char, (size_t)status.st_size + 1);
        text = read(*descriptor, text, (size_t)status.st_size) == status.st_size ? text : NULL;
    }
    arena_free(scratch);
    return text;
}
