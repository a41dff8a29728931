/* For nftw() and realpath(). */
#define _XOPEN_SOURCE 700 // NOLINT(bugprone-reserved-identifier)

#include "cli/record/record_folder.h"

#include "base/error.h"
#include "base/text.h"
#include "cli/files/inputs.h"
#include "cli/files/output.h"
#include "cli/record/record_files.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FOLDERS_OPEN_AT_ONCE = 8 };

/* No other tool writes such names, so a user's own snapshots are never moved or reported. */
static const char snapshot_ending[] = ".snapviz.pickle";

static const char *inside(Arena *arena, const char *folder, const char *name) {
    return arena_printf(arena, "%s%s%s", folder, ends_with(folder, "/") ? "" : "/", name);
}

static _Noreturn void fail_at(Arena *arena, const char *path) {
    int error_number = errno;
    fail_system(STATUS_BAD_OUTPUT, arena_printf(arena, "%s: cannot write", path), error_number);
}

/* Makes each folder that leads to the last part of `path`. */
static void make_parents(Arena *arena, const char *path) {
    for (const char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        const char *parent = arena_printf(arena, "%.*s", (int)(slash - path), path);
        if (mkdir(parent, 0777) != 0 && errno != EEXIST) {
            fail_at(arena, parent);
        }
    }
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    (void)remove(path);
    return 0;
}

static void remove_tree(void *resource) {
    nftw(resource, remove_entry, FOLDERS_OPEN_AT_ONCE, FTW_DEPTH | FTW_PHYS);
}

/* A new hidden folder, which vanishes with the arena. */
static const char *temporary_folder(Arena *arena, const char *parent) {
    const char *pattern = inside(arena, parent, ".snapviz-recorder-XXXXXX");
    size_t size = strlen(pattern) + 1;
    char *path = memcpy(arena_resource(arena, size, remove_tree), pattern, size);
    if (!mkdtemp(path)) {
        *path = '\0';
        fail_at(arena, parent);
    }
    return path;
}

/* Beside the snapshots, since every node that can write those can also read it there. */
static const char *unpack_recorder(Arena *arena, const char *folder) {
    const char *recorder = temporary_folder(arena, folder);
    if (strchr(recorder, ':')) {
        /* PYTHONPATH has no way to spell this path. */
        const char *scratch = getenv("TMPDIR");
        recorder = temporary_folder(arena, scratch && *scratch == '/' ? scratch : "/tmp");
    }
    for (const RecorderFile *file = recorder_files; file->name; file++) {
        Arena *scratch = arena_new(arena);
        const char *path = inside(scratch, recorder, file->name);
        make_parents(scratch, path);
        Output *output = output_open(scratch, path, DIALECT_TERMINAL);
        out_raw(output_text(output), file->text);
        output_commit(output);
        arena_free(scratch);
    }
    return recorder;
}

TextVec record_folder_snapshots(Arena *arena, const RecordFolder *folder) {
    TextVec entries = {0};
    TextVec snapshots = {0};
    list_folder(arena, folder->path, &entries);
    for (size_t i = 0; i < entries.count; i++) {
        if (ends_with(entries.items[i], snapshot_ending)) {
            VEC_PUSH(arena, &snapshots, entries.items[i]);
        }
    }
    return snapshots;
}

/* Left in place, an earlier run's files would be taken for this one's. */
static void move_earlier_run(Arena *arena, const RecordFolder *folder) {
    TextVec files = record_folder_snapshots(arena, folder);
    if (files.count == 0) {
        return;
    }
    VEC_PUSH(arena, &files, folder->report);
    const char *previous = inside(arena, folder->path, ".previous/");
    make_parents(arena, previous);
    for (size_t i = 0; i < files.count; i++) {
        const char *target = inside(arena, previous, path_tail(files.items[i], 1));
        /* The launcher on another node may have been quicker. */
        if (rename(files.items[i], target) != 0 && errno != ENOENT) {
            fail_at(arena, target);
        }
    }
}

RecordFolder record_folder_prepare(Arena *arena, Arena *while_running, const char *path) {
    RecordFolder folder = {.path = path, .report = inside(arena, path, "report.html")};
    make_parents(arena, folder.report);
    folder.absolute = realpath(path, NEW_ARRAY(arena, char, PATH_MAX));
    if (!folder.absolute) {
        fail_at(arena, path);
    }
    folder.recorder = unpack_recorder(while_running, folder.absolute);
    move_earlier_run(arena, &folder);
    return folder;
}
