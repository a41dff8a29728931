#include "cli/files/inputs.h"

#include "base/interner.h"
#include "base/numbers.h"
#include "base/text.h"
#include "load/names.h"

#include <dirent.h>
#include <string.h>
#include <sys/stat.h>

typedef struct {
    Arena *arena;
    InputFileVec files;
    InputFileVec earlier;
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

static FileId id_of(const struct stat *status) {
    return (FileId){status->st_dev, status->st_ino};
}

static InputFile input_file(const char *path, const struct stat *status, int depth) {
    return (InputFile){path, id_of(status), S_ISREG(status->st_mode) ? status->st_size : 0, depth};
}

FileId file_id(const char *path) {
    struct stat status = status_of(path);
    return id_of(&status);
}

bool is_regular_file(const char *path) {
    return S_ISREG(status_of(path).st_mode);
}

InputFile input_named(const char *path) {
    struct stat status = status_of(path);
    return input_file(path, &status, 0);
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

static bool list_entries(Arena *arena, const char *path, bool wants_hidden, TextVec *entries) {
    Arena *scratch = arena_new(arena);
    DIR **folder = arena_resource(scratch, sizeof(DIR *), close_folder);
    *folder = opendir(path);
    bool is_open = *folder != NULL;
    for (const struct dirent *entry; is_open && (entry = readdir(*folder)) != NULL;) {
        bool is_own = !text_equal(entry->d_name, ".") && !text_equal(entry->d_name, "..");
        if (wants_hidden ? is_own : entry->d_name[0] != '.') {
            VEC_PUSH(arena, entries,
                     arena_printf(arena, "%s%s%s", path, ends_with(path, "/") ? "" : "/",
                                  entry->d_name));
        }
    }
    arena_free(scratch);
    VEC_SORT(entries, path_order);
    return is_open;
}

bool list_folder(Arena *arena, const char *path, TextVec *entries) {
    return list_entries(arena, path, false, entries);
}

bool list_whole_folder(Arena *arena, const char *path, TextVec *entries) {
    return list_entries(arena, path, true, entries);
}

static bool is_first_visit(Search *search, FileId folder) {
    size_t known = interner_count(&search->folders_seen);
    return intern(&search->folders_seen, &folder, sizeof folder) == known;
}

bool is_earlier_snapshot(Arena *arena, const char *path) {
    static const char ending[] = "-oom.snapviz.pickle";
    int stem = (int)strlen(path) - (int)strlen(ending);
    return ends_with(path, ending) &&
           is_regular_file(arena_printf(arena, "%.*s.snapviz.pickle", stem, path));
}

static void add_path(Search *search, const char *path, int depth) {
    struct stat status = status_of(path);
    bool exists = status.st_mode != 0;
    InputFile file = input_file(path, &status, depth);
    if (S_ISDIR(status.st_mode)) {
        TextVec entries = {0};
        if (is_first_visit(search, file.id) && !list_folder(search->arena, path, &entries)) {
            file.depth = 0; /* so that loading it reports the reason */
            VEC_PUSH(search->arena, &search->files, file);
        }
        for (size_t i = 0; i < entries.count; i++) {
            if (is_earlier_snapshot(search->arena, entries.items[i])) {
                VEC_PUSH(search->arena, &search->earlier, input_named(entries.items[i]));
            } else {
                add_path(search, entries.items[i], depth + 1);
            }
        }
    } else if (depth == 0 || (exists ? S_ISREG(status.st_mode) : is_named_like_recording(path))) {
        /* A pipe or a socket in a folder would block for ever. */
        VEC_PUSH(search->arena, &search->files, file);
    }
}

static int file_order(const void *left, const void *right) {
    const InputFile *a = left;
    const InputFile *b = right;
    int order = natural_order(a->path, b->path);
    return order != 0 ? order : ORDER(a->depth, b->depth);
}

static Search search_operands(Arena *arena, const TextVec *operands) {
    Search search = {arena, .folders_seen = {.arena = arena}};
    for (size_t i = 0; i < operands->count; i++) {
        add_path(&search, operands->items[i], 0);
    }
    VEC_SORT(&search.files, file_order);
    return search;
}

InputFileVec inputs_find(Arena *arena, const TextVec *operands) {
    return search_operands(arena, operands).files;
}

InputFileVec inputs_find_earlier(Arena *arena, const TextVec *operands) {
    return search_operands(arena, operands).earlier;
}

/* Removes and returns the files that `others` has at a depth of at most theirs, less `margin`. */
static InputFileVec give_way(Arena *arena, InputFileVec *files, const InputFileVec *others,
                             int margin) {
    Interner ids = {.arena = arena};
    NumberVec depths = {0};
    for (size_t i = 0; i < others->count; i++) {
        const InputFile *other = &others->items[i];
        uint32_t id = intern(&ids, &other->id, sizeof other->id);
        if (id == depths.count) {
            VEC_PUSH(arena, &depths, other->depth);
        }
        depths.items[id] = min_i64(depths.items[id], other->depth);
    }
    InputFileVec kept = {0};
    InputFileVec removed = {0};
    for (size_t i = 0; i < files->count; i++) {
        InputFile file = files->items[i];
        uint32_t id = intern(&ids, &file.id, sizeof file.id);
        bool yields =
            file.id.inode != 0 && id < depths.count && depths.items[id] <= file.depth - margin;
        VEC_PUSH(arena, yields ? &removed : &kept, file);
    }
    *files = kept;
    return removed;
}

InputFileVec inputs_part_from_baseline(Arena *arena, InputFileVec *inputs, InputFileVec *baseline) {
    give_way(arena, baseline, inputs, 1);
    return give_way(arena, inputs, baseline, 0);
}

bool is_lookalike(const InputFile *file, const Loaded *loaded) {
    /* The profiler writes its rows of numbers only under this name. */
    return file->depth > 0 && loaded->is_doubtful && !strstr(path_tail(file->path, 1), "raw.json");
}

bool is_bystander(const InputFile *file, const Error *error) {
    bool is_suspect = error->refusal != REFUSAL_UNRELATED && is_named_like_recording(file->path);
    return file->depth > 0 && error->refusal != REFUSAL_DAMAGED && !is_suspect;
}
