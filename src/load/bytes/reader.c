#include "load/bytes/reader.h"

#include "base/units.h"

#include <inttypes.h>
#include <string.h>

/* Copied beyond what was asked for, so that a parser gets past the seam with one copy. */
enum { JOIN_MARGIN = 4096 };

Reader *reader_new(Arena *arena, Source *source, size_t chunk_size, int64_t max_size) {
    static const uint8_t nothing[1];
    Reader *reader = NEW(arena, Reader);
    reader->at = nothing;
    reader->end = nothing;
    reader->arena = arena_new(arena);
    reader->feed = feed_new(arena, source, chunk_size);
    reader->max_size = max_size;
    return reader;
}

static bool next_chunk(Reader *reader) {
    if (reader->exhausted) {
        return false;
    }
    reader->chunk_offset += (int64_t)reader->chunk.length;
    reader->chunk = feed_next(reader->feed);
    reader->chunk_used = 0;
    reader->exhausted = reader->chunk.length == 0;
    if (reader->chunk_offset + (int64_t)reader->chunk.length > reader->max_size) {
        fail_input_too_large(reader->max_size);
    }
    return !reader->exhausted;
}

/* Moves the window back into the chunk, once all that is unread has come from there. */
static void return_to_chunk(Reader *reader) {
    size_t unread = (size_t)(reader->end - reader->at);
    if (unread <= reader->chunk_used && reader->chunk_used < reader->chunk.length) {
        reader->at = reader->chunk.bytes + reader->chunk_used - unread;
        reader->end = reader->chunk.bytes + reader->chunk.length;
        reader->chunk_used = reader->chunk.length;
    }
}

static void join_chunks(Reader *reader, size_t wanted) {
    CharVec *joined = &reader->joined;
    size_t unread = (size_t)(reader->end - reader->at);
    joined->count = 0;
    /* If the unread bytes are already in `joined` there is room, so they do not move here. */
    VEC_RESERVE(reader->arena, joined, unread > 0 ? unread : 1);
    memmove(joined->items, reader->at, unread);
    joined->count = unread;
    while (joined->count < wanted &&
           (reader->chunk_used < reader->chunk.length || next_chunk(reader))) {
        size_t count = min_size(reader->chunk.length - reader->chunk_used,
                                wanted - joined->count + JOIN_MARGIN);
        chars_append(reader->arena, joined, reader->chunk.bytes + reader->chunk_used, count);
        reader->chunk_used += count;
    }
    reader->at = (const uint8_t *)joined->items;
    reader->end = reader->at + joined->count;
}

size_t reader_refill(Reader *reader, size_t wanted) {
    return_to_chunk(reader);
    if ((size_t)(reader->end - reader->at) < wanted && !reader->exhausted) {
        join_chunks(reader, wanted);
    }
    return (size_t)(reader->end - reader->at);
}

bool reader_starts_with(Reader *reader, const char *prefix) {
    size_t length = strlen(prefix);
    return reader_fill(reader, length) >= length && memcmp(reader->at, prefix, length) == 0;
}

bool reader_sees(Reader *reader, const char *text, size_t distance) {
    size_t length = strlen(text);
    size_t available = min_size(reader_fill(reader, distance), distance);
    for (size_t i = 0; i + length <= available; i++) {
        if (memcmp(reader->at + i, text, length) == 0) {
            return true;
        }
    }
    return false;
}

bool reader_skip(Reader *reader, uint64_t count) {
    while (count > 0) {
        size_t available = reader_fill(reader, 1);
        if (available == 0) {
            return false;
        }
        size_t step = count < available ? (size_t)count : available;
        reader->at += step;
        count -= step;
    }
    return true;
}

bool reader_skip_past(Reader *reader, const char *text) {
    while (reader_fill(reader, 1) > 0) {
        const uint8_t *first = memchr(reader->at, text[0], (size_t)(reader->end - reader->at));
        reader->at = first ? first : reader->end;
        if (first && reader_starts_with(reader, text)) {
            reader->at += strlen(text);
            return true;
        }
        reader->at += first != NULL;
    }
    return false;
}

void reader_fail_truncated(const Reader *reader, const char *what) {
    fail(STATUS_BAD_INPUT,
         "truncated: the %s stops at byte %" PRId64
         "; was the file still being written or copied, or its disk full?",
         what, reader->chunk_offset + (int64_t)reader->chunk.length);
}

void fail_input_too_large(int64_t max_size) {
    fail(STATUS_BAD_INPUT, "larger than the limit of %s; --max-input SIZE raises it",
         size_text(max_size).text);
}
