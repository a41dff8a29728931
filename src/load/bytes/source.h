/* Streams of bytes. Each source lives as long as its arena, and fail()s on damage. */
#ifndef SNAPVIZ_LOAD_BYTES_SOURCE_H
#define SNAPVIZ_LOAD_BYTES_SOURCE_H

#include "base/arena.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct Reader Reader;

typedef struct Source {
    /* Returns the number of bytes stored, and 0 only at the end. `size` is at least 4. */
    size_t (*read)(struct Source *source, uint8_t *buffer, size_t size);
} Source;

typedef struct {
    Source *source;
    int64_t size; /* UNKNOWN for a pipe or a device */
} OpenFile;

/* "-" is standard input. `progress`, if not NULL, grows by the bytes read. */
OpenFile file_source(Arena *arena, const char *path, atomic_llong *progress);

/* Each of these decodes what remains of `encoded`. */
Source *gzip_source(Arena *arena, Reader *encoded);
Source *deflate_source(Arena *arena, Reader *encoded);
Source *utf16_source(Arena *arena, Reader *encoded, bool big_endian);
/* The pickle inside a page made by PyTorch's trace_plot, segment_plot or profile_plot. */
Source *page_source(Arena *arena, Reader *encoded);

#endif
