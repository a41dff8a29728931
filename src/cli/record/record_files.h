/* The Python files of src/record, embedded at build time. */
#ifndef SNAPVIZ_CLI_RECORD_RECORD_FILES_H
#define SNAPVIZ_CLI_RECORD_RECORD_FILES_H

typedef struct {
    const char *name; /* at most one folder deep; NULL ends the table */
    const char *text;
} RecorderFile;

extern const RecorderFile recorder_files[];

#endif
