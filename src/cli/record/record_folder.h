/* The output folder of `snapviz record`. It holds one run, and the recorder while that lasts. */
#ifndef SNAPVIZ_CLI_RECORD_RECORD_FOLDER_H
#define SNAPVIZ_CLI_RECORD_RECORD_FOLDER_H

#include "base/vec.h"

typedef struct {
    const char *path;     /* as the user gave it */
    const char *absolute; /* for a program that changes its working folder */
    const char *report;
    const char *recorder; /* an entry for PYTHONPATH; it vanishes with `while_running` */
} RecordFolder;

/* Makes the folder, moves an earlier run aside and unpacks the recorder. Fails with
 * STATUS_BAD_OUTPUT. */
RecordFolder record_folder_prepare(Arena *arena, Arena *while_running, const char *path);
/* The paths of the snapshots that recorders have written there. */
TextVec record_folder_snapshots(Arena *arena, const RecordFolder *folder);

#endif
