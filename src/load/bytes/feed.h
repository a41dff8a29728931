/* Cuts a source into chunks, optionally reading ahead on another thread. */
#ifndef SNAPVIZ_LOAD_BYTES_FEED_H
#define SNAPVIZ_LOAD_BYTES_FEED_H

#include "load/bytes/source.h"

typedef struct Feed Feed;

typedef struct {
    uint8_t *bytes;
    size_t length; /* 0 at the end */
} Chunk;

Feed *feed_new(Arena *arena, Source *source, size_t chunk_size);
/* The chunk is valid until the next call. */
Chunk feed_next(Feed *feed);
/* From now on the source runs on its own thread, which is joined when the arena is freed. So the
 * source must not block for ever, and must have been created before this call. */
void feed_read_ahead(Feed *feed, Arena *arena);

#endif
