#include "load/bytes/reader.h"

#include <inttypes.h>
#include <zlib.h>

enum { GZIP_WINDOW = 16 + MAX_WBITS, RAW_WINDOW = -MAX_WBITS };

typedef struct {
    Source source;
    Reader *encoded;
    z_stream stream;
    bool is_gzip;
    bool finished;
} InflateSource;

/* A gzip file may hold several members, to be read as one. Like gzip, ignore other trailing bytes.
 */
static void end_member(InflateSource *inflater) {
    inflater->finished = !inflater->is_gzip || !reader_starts_with(inflater->encoded, "\x1f\x8b");
    inflateReset(&inflater->stream);
}

static void inflate_some(InflateSource *inflater) {
    Reader *encoded = inflater->encoded;
    z_stream *stream = &inflater->stream;
    stream->avail_in = (uInt)min_size(reader_fill(encoded, 1), UINT32_MAX);
    stream->next_in = encoded->at;
    int result = inflate(stream, Z_NO_FLUSH);
    encoded->at = stream->next_in;
    if (result == Z_STREAM_END) {
        end_member(inflater);
    } else if (result == Z_BUF_ERROR) {
        reader_fail_truncated(encoded, "compressed data");
    } else if (result == Z_MEM_ERROR) {
        fail_out_of_memory();
    } else if (result != Z_OK) {
        fail(STATUS_BAD_INPUT, "damaged compressed data near byte %" PRId64 ": %s",
             reader_offset(encoded), stream->msg ? stream->msg : "cannot inflate");
    }
}

static size_t read_inflated(Source *source, uint8_t *buffer, size_t size) {
    InflateSource *inflater = (InflateSource *)source;
    inflater->stream.next_out = buffer;
    inflater->stream.avail_out = (uInt)size;
    while (inflater->stream.avail_out > 0 && !inflater->finished) {
        if (inflater->stream.avail_out < size && reader_fill(inflater->encoded, 1) == 0) {
            break; /* the start of a truncated stream still tells what it was */
        }
        inflate_some(inflater);
    }
    return size - inflater->stream.avail_out;
}

static void end_inflate(void *resource) {
    inflateEnd(&((InflateSource *)resource)->stream);
}

static Source *inflate_source(Arena *arena, Reader *encoded, int window) {
    InflateSource *inflater = arena_resource(arena, sizeof *inflater, end_inflate);
    inflater->source.read = read_inflated;
    inflater->encoded = encoded;
    inflater->is_gzip = window == GZIP_WINDOW;
    if (inflateInit2(&inflater->stream, window) != Z_OK) {
        fail_out_of_memory();
    }
    return &inflater->source;
}

Source *gzip_source(Arena *arena, Reader *encoded) {
    return inflate_source(arena, encoded, GZIP_WINDOW);
}

Source *deflate_source(Arena *arena, Reader *encoded) {
    return inflate_source(arena, encoded, RAW_WINDOW);
}
