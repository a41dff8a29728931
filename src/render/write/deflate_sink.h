#ifndef SNAPVIZ_RENDER_WRITE_DEFLATE_SINK_H
#define SNAPVIZ_RENDER_WRITE_DEFLATE_SINK_H

#include "render/write/out.h"

typedef enum {
    WRAP_ZLIB,
    WRAP_GZIP,
} DeflateWrapper;

/* A sink that compresses what it receives into `target`. `level` is zlib's, from 1 to 9. */
Sink *deflate_sink(Arena *arena, Out *target, DeflateWrapper wrapper, int level);
void deflate_sink_finish(Sink *sink);

#endif
