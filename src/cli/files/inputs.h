/* Turns the operands into a list of files. */
#ifndef SNAPVIZ_CLI_FILES_INPUTS_H
#define SNAPVIZ_CLI_FILES_INPUTS_H

#include "load/load.h"

/* The same for every path that leads to one file. All zero where there is none. */
typedef struct {
    uint64_t device;
    uint64_t inode;
} FileId;

typedef struct {
    const char *path;
    FileId id;
    int64_t size; /* 0 when unknown */
    int depth;    /* in a folder that was named; 0 if the user named the file itself */
} InputFile;

typedef VEC(InputFile) InputFileVec;

/* Folders are searched recursively, and the whole list is put in natural order. */
InputFileVec inputs_find(Arena *arena, const TextVec *operands);
/* The earlier snapshots that such a search passes over. */
InputFileVec inputs_find_earlier(Arena *arena, const TextVec *operands);
/* Where a file is on both sides, takes it from the one that names it less closely, or on a tie from
 * the inputs. Returns what the inputs lost. */
InputFileVec inputs_part_from_baseline(Arena *arena, InputFileVec *inputs, InputFileVec *baseline);
/* In natural order, without hidden entries. Returns false if the folder cannot be opened. */
bool list_folder(Arena *arena, const char *path, TextVec *entries);
/* The same with the hidden entries. */
bool list_whole_folder(Arena *arena, const char *path, TextVec *entries);
InputFile input_named(const char *path);
/* Whether `snapviz record` kept it for an OOM that has left the history of the file beside it. It
 * is the same process again, so a search of the folder passes over it. */
bool is_earlier_snapshot(Arena *arena, const char *path);
bool is_regular_file(const char *path);
FileId file_id(const char *path);
/* Whether a file that loaded is more likely something else that happens to lie in a folder. */
bool is_lookalike(const InputFile *file, const Loaded *loaded);
/* Whether a file that failed to load is just something else lying in a folder. */
bool is_bystander(const InputFile *file, const Error *error);
/* For messages. */
const char *input_name(const char *path);

#endif
