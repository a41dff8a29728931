/* A window onto a stream. Parsers look at the bytes from `at` to `end` and advance `at`.
 *
 * The window normally lies in the feed's own chunk. Bytes are copied only when a parser needs a
 * stretch that crosses from one chunk into the next. */
#ifndef SNAPVIZ_LOAD_BYTES_READER_H
#define SNAPVIZ_LOAD_BYTES_READER_H

#include "base/numbers.h"
#include "base/vec.h"
#include "load/bytes/feed.h"

struct Reader {
    const uint8_t *at;
    const uint8_t *end;

    Arena *arena; /* its own, so that a reader can be handed to another thread */
    Feed *feed;
    Chunk chunk;
    size_t chunk_used;    /* how far into the chunk `end` has come */
    int64_t chunk_offset; /* of the chunk's first byte in the stream */
    bool exhausted;
    CharVec joined;
    int64_t max_size;
};

Reader *reader_new(Arena *arena, Source *source, size_t chunk_size, int64_t max_size);
size_t reader_refill(Reader *reader, size_t wanted);

/* Returns the size of the window, which is at least `wanted` unless the stream ends first.
 * Earlier pointers into the window become invalid. */
static inline size_t reader_fill(Reader *reader, size_t wanted) {
    size_t available = (size_t)(reader->end - reader->at);
    return available >= wanted ? available : reader_refill(reader, wanted);
}

static inline int64_t reader_offset(const Reader *reader) {
    return reader->chunk_offset + (int64_t)reader->chunk_used - (reader->end - reader->at);
}

bool reader_starts_with(Reader *reader, const char *prefix);
/* Whether `text` occurs in the next `distance` bytes. */
bool reader_sees(Reader *reader, const char *text, size_t distance);
/* The same for the chunk that has been read already. It never waits for more, nor fails. */
bool reader_has_at_hand(const Reader *reader, const char *text);
/* Advances to the first of `texts`, which end with NULL, and returns it; or to the end, and NULL.
 */
const char *reader_skip_to_any(Reader *reader, const char *const *texts);
/* These two return false if the stream ends first. */
bool reader_skip(Reader *reader, uint64_t count);
bool reader_skip_past(Reader *reader, const char *text);

/* The refusal is REFUSAL_UNRECOGNISED: what is missing could have been anything. */
_Noreturn void reader_fail_truncated(const Reader *reader, const char *what);
_Noreturn void fail_input_too_large(int64_t max_size);

/* Like reader_fill(), but a stream that ends first is a truncated `what`. */
static inline size_t reader_need(Reader *reader, size_t wanted, const char *what) {
    size_t available = reader_fill(reader, wanted);
    if (available < wanted) {
        reader_fail_truncated(reader, what);
    }
    return available;
}

static inline uint64_t little_endian(const uint8_t *bytes, size_t count) {
    uint64_t value = 0;
    for (size_t i = 0; i < count; i++) {
        value |= (uint64_t)bytes[i] << (8 * i);
    }
    return value;
}

#endif
