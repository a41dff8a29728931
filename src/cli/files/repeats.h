/* A folder's saved summary often lies beside the recordings that it was made from, or beside the
 * summaries that it merges. Those ranks must count once. */
#ifndef SNAPVIZ_CLI_FILES_REPEATS_H
#define SNAPVIZ_CLI_FILES_REPEATS_H

#include "cli/files/inputs.h"

/* What one file gave. */
typedef struct {
    InputSummaryVec summaries; /* of its recordings first, then the saved ones */
    size_t recording_count;
    size_t repeat_count; /* saved ones that were dropped */
} FileSummaries;

/* Drops what files found in folders repeat of other files. `found` is by file. */
void drop_repeats(Arena *arena, const InputFileVec *files, FileSummaries *found);

#endif
