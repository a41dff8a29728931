#include "base/numbers.h"
#include "base/text.h"
#include "load/bytes/source.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    Source source;
    int descriptor;
    bool owned;
    atomic_llong *progress;
} FileSource;

static size_t read_file(Source *source, uint8_t *buffer, size_t size) {
    FileSource *file = (FileSource *)source;
    ssize_t count;
    while ((count = read(file->descriptor, buffer, size)) < 0) {
        if (errno != EINTR) {
            fail_system(STATUS_BAD_INPUT, "cannot read", errno);
        }
    }
    if (file->progress) {
        atomic_fetch_add(file->progress, count);
    }
    return (size_t)count;
}

static void close_file(void *resource) {
    FileSource *file = resource;
    if (file->owned) {
        close(file->descriptor);
    }
}

OpenFile file_source(Arena *arena, const char *path, atomic_llong *progress) {
    FileSource *file = arena_resource(arena, sizeof *file, close_file);
    *file = (FileSource){.source = {read_file}, .descriptor = STDIN_FILENO, .progress = progress};
    if (!text_equal(path, "-")) {
        file->descriptor = open(path, O_RDONLY | O_CLOEXEC);
        file->owned = file->descriptor >= 0;
    }
    struct stat status;
    if (file->descriptor < 0 || fstat(file->descriptor, &status) != 0) {
        fail_system(STATUS_BAD_INPUT, "cannot open", errno);
    }
    if (S_ISDIR(status.st_mode)) {
        fail(STATUS_BAD_INPUT, "is a folder; name one file in it");
    }
    return (OpenFile){&file->source, S_ISREG(status.st_mode) ? status.st_size : UNKNOWN};
}
