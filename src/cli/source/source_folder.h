/* The Python files under the folder that --source names. Nothing outside it is read. */
#ifndef SNAPVIZ_CLI_SOURCE_SOURCE_FOLDER_H
#define SNAPVIZ_CLI_SOURCE_SOURCE_FOLDER_H

#include "base/arena.h"

/* It does not change once it is open, so threads may share it. */
typedef struct SourceFolder SourceFolder;

/* Fails with STATUS_USAGE. */
const SourceFolder *source_folder_open(Arena *arena, const char *path);
/* The text of the file that shares the longest ending with a recorded path. NULL if there is none,
 * if two do equally well, or if it cannot be read. */
const char *source_folder_read(Arena *arena, const SourceFolder *folder, const char *recorded);

#endif
