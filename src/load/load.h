/* Reads any supported file, telling its kind from its content and never from its name. */
#ifndef SNAPVIZ_LOAD_LOAD_H
#define SNAPVIZ_LOAD_LOAD_H

#include "load/bytes/source.h"
#include "model/summary.h"

/* Zero is a sensible default for each. */
typedef struct {
    int64_t max_input;      /* after decompression */
    bool read_ahead;        /* use a second thread */
    atomic_llong *progress; /* grows by the bytes read from the file */
    size_t chunk_size;      /* at least 4; tests use a tiny one */
    bool plain;             /* no fast paths; tests compare the results */
} LoadOptions;

typedef struct {
    const Snapshot *snapshot;  /* NULL when the file is a saved summary */
    InputSummaryVec summaries; /* what a saved summary holds */
} Loaded;

/* The result lives in `arena`. Failures do not name the file; "-" is standard input. */
Loaded load_file(Arena *arena, const char *path, LoadOptions options);
Loaded load_source(Arena *arena, Source *source, LoadOptions options);

#endif
