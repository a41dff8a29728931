/* The output folder of `snapviz record`. It holds one run, and the recorder while that lasts. */
#ifndef SNAPVIZ_CLI_RECORD_RECORD_FOLDER_H
#define SNAPVIZ_CLI_RECORD_RECORD_FOLDER_H

#include "base/vec.h"

#include <stdbool.h>

typedef struct {
    const char *path;     /* as the user gave it */
    const char *absolute; /* for a program that changes its working folder */
    const char *report;
    const char *recorder; /* an entry for PYTHONPATH; it vanishes with `while_running` */
    bool is_shared;       /* with another launcher, whose snapshots were left in place */
} RecordFolder;

/* Makes the folder, moves an finished run aside and unpacks the recorder. Fails with
 * STATUS_BAD_OUTPUT. */
RecordFolder record_folder_prepare(Arena *arena, Arena *while_running, const char *path);
/* The path of the last snapshot of each process that has written there. */
TextVec record_folder_snapshots(Arena *arena, const RecordFolder *folder);

#endif
