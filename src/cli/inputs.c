#include "cli/inputs.h"

#include "base/interner.h"
#include "base/numbers.h"
#include "base/text.h"

#include <dirent.h>
#include <string.h>
#include <sys/stat.h>

typedef struct {
    Arena *arena;
    InputFileVec files;
    Interner folders_seen; /* links can lead in a circle */
} Search;

const char *input_name(const char *path) {
    return text_equal(path, "-") ? "standard input" : path;
}

/* All zero, which is no kind of file, for standard input and for what cannot be found. */
static struct stat status_of(const char *path) {
    struct stat status;
    return !text_equal(path, "-") && stat(path, &status) == 0 ? status : (struct stat){0};
}

static InputFile input_file(const char *path, const struct stat *status, bool is_in_folder) {
    return (InputFile){path, S_ISREG(status->st_mode) ? status->st_size : 0, is_in_folder};
}

bool is_regular_file(const char *path) {
    return S_ISREG(status_of(path).st_mode);
}

InputFile input_named(const char *path) {
    struct stat status = status_of(path);
    return input_file(path, &status, false);
}

static void close_folder(void *resource) {
    DIR **folder = resource;
    if (*folder) {
        closedir(*folder);
    }
}

static int path_order(const void *left, const void *right) {
    return natural_order(*(const char *const *)left, *(const char *const *)right);
}

bool list_folder(Arena *arena, const char *path, TextVec *entries) {
    Arena *scratch = arena_new(arena);
    DIR **folder = arena_resource(scratch, sizeof(DIR *), close_folder);
    *folder = opendir(path);
    bool is_open = *folder != NULL;
    for (const struct dirent *entry; is_open && (entry = readdir(*folder)) != NULL;) {
        if (entry->d_name[0] != '.') {
            VEC_PUSH(arena, entries,
                     arena_printf(arena, "%s%s%s", path, ends_with(path, "/") ? "" : "/",
                                  entry->d_name));
        }
    }
    arena_free(scratch);
    VEC_SORT(entries, path_order);
    return is_open;
}

static bool is_first_visit(Search *search, const struct stat *status) {
    uint64_t identity[] = {status->st_dev, status->st_ino};
    size_t known = interner_count(&search->folders_seen);
    return intern(&search->folders_seen, identity, sizeof identity) == known;
}

static bool is_named_like_ours(const char *path) {
    static const char *const endings[] = {".pickle", ".pkl",     ".json",    ".pickle.gz",
                                          ".pkl.gz", ".json.gz", ".snapshot"};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        if (ends_with(path, endings[i])) {
            return true;
        }
    }
    return false;
}

static void add_path(Search *search, const char *path, bool is_in_folder) {
    struct stat status = status_of(path);
    bool exists = status.st_mode != 0;
    InputFile file = input_file(path, &status, is_in_folder);
    if (S_ISDIR(status.st_mode)) {
        TextVec entries = {0};
        if (is_first_visit(search, &status) && !list_folder(search->arena, path, &entries)) {
            file.is_in_folder = false; /* so that loading it reports the reason */
            VEC_PUSH(search->arena, &search->files, file);
        }
        for (size_t i = 0; i < entries.count; i++) {
            add_path(search, entries.items[i], true);
        }
    } else if (!is_in_folder || (exists ? S_ISREG(status.st_mode) : is_named_like_ours(path))) {
        /* A pipe or a socket in a folder would block for ever. */
        VEC_PUSH(search->arena, &search->files, file);
    }
}

static int file_order(const void *left, const void *right) {
    const InputFile *a = left;
    const InputFile *b = right;
    int order = natural_order(a->path, b->path);
    return order != 0 ? order : ORDER(a->is_in_folder, b->is_in_folder);
}

InputFileVec inputs_find(Arena *arena, const TextVec *operands) {
    Search search = {arena, .folders_seen = {.arena = arena}};
    for (size_t i = 0; i < operands->count; i++) {
        add_path(&search, operands->items[i], false);
    }
    VEC_SORT(&search.files, file_order);
    return search.files;
}

bool is_bystander(const InputFile *file, const Error *error) {
    bool is_unlikely = error->refusal == REFUSAL_UNRECOGNISED && !is_named_like_ours(file->path);
    return file->is_in_folder && (error->refusal == REFUSAL_UNRELATED || is_unlikely);
}
