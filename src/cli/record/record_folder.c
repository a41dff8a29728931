/* For nftw() and realpath(). */
#define _XOPEN_SOURCE 700 // NOLINT(bugprone-reserved-identifier)

#include "cli/record/record_folder.h"

#include "base/error.h"
#include "base/text.h"
#include "cli/files/inputs.h"
#include "cli/files/output.h"
#include "cli/record/record_files.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { FOLDERS_OPEN_AT_ONCE = 8 };
/* Two seconds in all: something else may hold the folder for good, as flock(1) does. */
enum { LOCK_TRIES = 200, LOCK_PAUSE_NS = 10000000 };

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

static TextVec all_snapshots(Arena *arena, const RecordFolder *folder) {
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

TextVec record_folder_snapshots(Arena *arena, const RecordFolder *folder) {
    TextVec all = all_snapshots(arena, folder);
    TextVec last = {0};
    for (size_t i = 0; i < all.count; i++) {
        if (!is_earlier_snapshot(arena, all.items[i])) {
            VEC_PUSH(arena, &last, all.items[i]);
        }
    }
    return last;
}

/* Left in place, an earlier run's files would be taken for this one's. */
static void move_earlier_run(Arena *arena, const RecordFolder *folder) {
    TextVec files = all_snapshots(arena, folder);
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

static void close_descriptor(void *resource) {
    close(*(int *)resource);
}

/* Each launcher keeps a shared lock on the folder until its arena goes, so one that gets the lock
 * to itself knows that the snapshots there are of a run that is over. Where the file system has no
 * locks, a recorder whose file is moved from under it takes a new name. */
static void enter_folder(Arena *arena, RecordFolder *folder) {
    int *lock = arena_resource(arena, sizeof *lock, close_descriptor);
    *lock = open(folder->path, O_RDONLY | O_CLOEXEC);
    folder->is_shared = flock(*lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (!folder->is_shared) {
        move_earlier_run(arena, folder);
    }
    /* This waits only while another launcher moves files. */
    for (int tries = 0; tries < LOCK_TRIES; tries++) {
        if (flock(*lock, LOCK_SH | LOCK_NB) == 0 || errno != EWOULDBLOCK) {
            return;
        }
        nanosleep(&(struct timespec){.tv_nsec = LOCK_PAUSE_NS}, NULL);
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
    enter_folder(arena, &folder);
    return folder;
}
