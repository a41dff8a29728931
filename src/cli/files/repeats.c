#include "cli/files/repeats.h"

#include "base/ranking.h"
#include "base/text.h"

#include <string.h>

typedef struct {
    Arena *arena;
    Interner keys;
    IndexVec first_files; /* by key; NO_INDEX if it was only asked for */
    CharVec key;
} Seen;

typedef enum { KEY_PLACE, KEY_NAME_AND_FIGURES, KEY_PATH_AND_FIGURES } KeyKind;

static void start_key(Seen *seen, KeyKind kind, const char *text) {
    seen->key.count = 0;
    VEC_PUSH(seen->arena, &seen->key, (char)kind);
    chars_append(seen->arena, &seen->key, text, strlen(text) + 1);
}

/* The first file that had the key. The pointer is valid until the next key is made. */
static uint32_t *end_key(Seen *seen) {
    uint32_t id = intern(&seen->keys, seen->key.items, seen->key.count);
    if (id == seen->first_files.count) {
        VEC_PUSH(seen->arena, &seen->first_files, NO_INDEX);
    }
    return &seen->first_files.items[id];
}

static const char *folder_of(Arena *arena, const char *path) {
    int length = (int)(path_tail(path, 1) - path);
    return length > 0 ? arena_printf(arena, "%.*s", length, path) : "./";
}

/* The path may end in a snapshot's place in its file, so only the folder is looked up. */
static uint32_t *by_place(Seen *seen, const char *path) {
    FileId folder = file_id(folder_of(seen->arena, path));
    start_key(seen, KEY_PLACE, path_tail(path, 1));
    chars_append(seen->arena, &seen->key, &folder, sizeof folder);
    return end_key(seen);
}

static uint32_t *by_figures(Seen *seen, KeyKind kind, const InputSummary *input) {
    start_key(seen, kind, kind == KEY_PATH_AND_FIGURES ? input->path : path_tail(input->path, 1));
    for (size_t i = 0; i < input->devices.count; i++) {
        const DeviceSummary *device = &input->devices.items[i];
        int64_t counts[] = {device->device, device->events, device->peak_event,
                            (int64_t)device->ooms.count};
        Measures measures[] = {device->start, device->peak, device->end};
        chars_append(seen->arena, &seen->key, counts, sizeof counts);
        chars_append(seen->arena, &seen->key, measures, sizeof measures);
    }
    return end_key(seen);
}

/* Its path leads to a recording that was read, which may be newer; or the folder has been moved,
 * and a recording has the same name and figures. A bare name says too little about the working
 * folder. */
static bool repeats_recording(Seen *seen, const InputFile *file, const InputSummary *saved) {
    const char *beside =
        arena_printf(seen->arena, "%s%s", folder_of(seen->arena, file->path), saved->path);
    return (strchr(saved->path, '/') && *by_place(seen, saved->path) != NO_INDEX) ||
           *by_place(seen, beside) != NO_INDEX ||
           *by_figures(seen, KEY_NAME_AND_FIGURES, saved) != NO_INDEX;
}

static void drop_from(Seen *seen, const InputFile *file, uint32_t index, FileSummaries *found) {
    InputSummaryVec *summaries = &found->summaries;
    /* Two files of one summary each may well be twin ranks, saved under the same relative path. */
    bool merges_others = summaries->count > 1;
    size_t kept = found->recording_count;
    for (size_t i = kept; i < summaries->count; i++) {
        const InputSummary *saved = &summaries->items[i];
        uint32_t *first_file = by_figures(seen, KEY_PATH_AND_FIGURES, saved);
        *first_file = *first_file == NO_INDEX ? index : *first_file;
        bool repeats_summary = merges_others && *first_file != index;
        if (file->depth == 0 || !(repeats_summary || repeats_recording(seen, file, saved))) {
            summaries->items[kept++] = *saved;
        }
    }
    found->repeat_count = summaries->count - kept;
    summaries->count = kept;
}

void drop_repeats(Arena *arena, const InputFileVec *files, FileSummaries *found) {
    Arena *scratch = arena_new(arena);
    Seen seen = {scratch, .keys = {.arena = scratch}};
    KeyedVec by_size = {0}; /* the parts come before the summary that merges them */
    for (uint32_t file = 0; file < files->count; file++) {
        if (found[file].summaries.count > found[file].recording_count) {
            uint64_t size = files->items[file].depth > 0 ? found[file].summaries.count : 0;
            VEC_PUSH(scratch, &by_size, (Keyed){size, file});
        }
    }
    keyed_sort(scratch, &by_size);
    for (uint32_t file = 0; file < files->count && by_size.count > 0; file++) {
        for (size_t i = 0; i < found[file].recording_count; i++) {
            *by_place(&seen, found[file].summaries.items[i].path) = file;
            *by_figures(&seen, KEY_NAME_AND_FIGURES, &found[file].summaries.items[i]) = file;
        }
    }
    for (size_t i = 0; i < by_size.count; i++) {
        uint32_t file = by_size.items[i].index;
        drop_from(&seen, &files->items[file], file, &found[file]);
    }
    arena_free(scratch);
}
