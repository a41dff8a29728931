#include "render/write/deflate_sink.h"

#include "base/numbers.h"

#include <zlib.h>

enum { GZIP_FLAG = 16, DEFAULT_MEMORY_LEVEL = 8, PIECE_SIZE = 32 << 10 };

typedef struct {
    Sink sink;
    Out *target;
    z_stream stream;
    Bytef piece[PIECE_SIZE]; /* not on the stack, which cannot fail() when it has no room to grow */
} DeflateSink;

static void pump(DeflateSink *deflater, int flush) {
    do {
        deflater->stream.next_out = deflater->piece;
        deflater->stream.avail_out = PIECE_SIZE;
        deflate(&deflater->stream, flush);
        out_bytes(deflater->target, deflater->piece, PIECE_SIZE - deflater->stream.avail_out);
    } while (deflater->stream.avail_out == 0);
}

static void write_deflated(Sink *sink, const char *bytes, size_t length) {
    DeflateSink *deflater = (DeflateSink *)sink;
    for (size_t done = 0; done < length; done += UINT32_MAX) {
        deflater->stream.next_in = (const Bytef *)bytes + done;
        deflater->stream.avail_in = (uInt)min_size(length - done, UINT32_MAX);
        pump(deflater, Z_NO_FLUSH);
    }
}

static void end_deflate(void *resource) {
    deflateEnd(&((DeflateSink *)resource)->stream);
}

Sink *deflate_sink(Arena *arena, Out *target, DeflateWrapper wrapper, int level) {
    DeflateSink *deflater = arena_resource(arena, sizeof *deflater, end_deflate);
    deflater->sink.write = write_deflated;
    deflater->target = target;
    int window = MAX_WBITS + (wrapper == WRAP_GZIP ? GZIP_FLAG : 0);
    if (deflateInit2(&deflater->stream, level, Z_DEFLATED, window, DEFAULT_MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK) {
        fail_out_of_memory();
    }
    return &deflater->sink;
}

void deflate_sink_finish(Sink *sink) {
    pump((DeflateSink *)sink, Z_FINISH);
}
