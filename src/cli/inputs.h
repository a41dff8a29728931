/* Turns the operands into a list of files. */
#ifndef SNAPVIZ_CLI_INPUTS_H
#define SNAPVIZ_CLI_INPUTS_H

#include "base/error.h"
#include "base/vec.h"

typedef struct {
    const char *path;
    int64_t size;      /* 0 when unknown */
    bool is_in_folder; /* rather than named by the user */
} InputFile;

typedef VEC(InputFile) InputFileVec;

/* Folders are searched recursively, and the whole list is put in natural order. */
InputFileVec inputs_find(Arena *arena, const TextVec *operands);
/* In natural order, without hidden entries. Returns false if the folder cannot be opened. */
bool list_folder(Arena *arena, const char *path, TextVec *entries);
InputFile input_named(const char *path);
bool is_regular_file(const char *path);
/* Whether a file that failed to load is just something else lying in a folder. */
bool is_bystander(const InputFile *file, const Error *error);
/* For messages. */
const char *input_name(const char *path);

#endif
