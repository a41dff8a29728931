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
    VEC(Snapshot *) snapshots; /* each has an arena of its own, below that of the load */
    InputSummaryVec summaries; /* what a saved summary holds */
    /* It can be read as a recording, but so can many other files: `[]`, or rows of small numbers.
     */
    bool is_doubtful;
} Loaded;

/* The result has at least one snapshot or summary, and lives in `arena`. "-" is standard input, and
 * the path of one snapshot among several, such as "all.pickle[3]", gives that one alone.
 *
 * Failures do not name the file. Their refusal is REFUSAL_DAMAGED only if the content shows signs
 * of a recording or a summary, or cannot be got at. */
Loaded load_file(Arena *arena, const char *path, LoadOptions options);
Loaded load_source(Arena *arena, Source *source, LoadOptions options);

typedef enum {
    CONTENT_OTHER,     /* a saved summary too, which can be made again */
    CONTENT_AMOUNTS,   /* a profiler timeline, which `export` writes as well */
    CONTENT_RECORDING, /* whole or damaged */
} Content;

/* What would be lost with this regular file. It never fails. */
Content load_probe(const char *path);

#endif
