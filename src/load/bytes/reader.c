#include "load/bytes/reader.h"

#include "base/units.h"

#include <inttypes.h>
#include <stdio.h>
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

static const uint8_t *find_text(const uint8_t *at, const uint8_t *end, const char *text) {
    size_t length = strlen(text);
    for (; at < end && (at = memchr(at, text[0], (size_t)(end - at))) != NULL; at++) {
        if ((size_t)(end - at) >= length && memcmp(at, text, length) == 0) {
            return at;
        }
    }
    return NULL;
}

bool reader_sees(Reader *reader, const char *text, size_t distance) {
    size_t available = min_size(reader_fill(reader, distance), distance);
    return find_text(reader->at, reader->at + available, text) != NULL;
}

bool reader_has_at_hand(const Reader *reader, const char *text) {
    const Chunk *chunk = &reader->chunk;
    return find_text(reader->at, reader->end, text) ||
           (chunk->length > 0 && find_text(chunk->bytes, chunk->bytes + chunk->length, text));
}

const char *reader_skip_to_any(Reader *reader, const char *const *texts) {
    size_t longest = 1;
    for (size_t i = 0; texts[i]; i++) {
        longest = strlen(texts[i]) > longest ? strlen(texts[i]) : longest;
    }
    for (;;) {
        size_t available = reader_fill(reader, 2 * longest);
        bool is_last = available < 2 * longest;
        /* A text that starts any later may be cut off by the end of the window. */
        const uint8_t *stop = is_last ? reader->end : reader->end - longest;
        const char *found = NULL;
        for (size_t i = 0; texts[i]; i++) {
            size_t reach = min_size((size_t)(reader->end - stop), longest);
            const uint8_t *at = find_text(reader->at, stop + reach, texts[i]);
            if (at && at < stop) {
                stop = at;
                found = texts[i];
            }
        }
        reader->at = stop;
        if (found || is_last) {
            return found;
        }
    }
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
    return reader_skip_to_any(reader, (const char *[]){text, NULL}) &&
           reader_skip(reader, strlen(text));
}

void reader_fail_truncated(const Reader *reader, const char *what) {
    char message[256];
    snprintf(message, sizeof message,
             "truncated: the %s stops at byte %" PRId64
             "; was the file still being written or copied, or its disk full?",
             what, reader->chunk_offset + (int64_t)reader->chunk.length);
    refuse(REFUSAL_UNRECOGNISED, message);
}

void fail_input_too_large(int64_t max_size) {
    fail(STATUS_BAD_INPUT, "larger than the limit of %s; --max-input SIZE raises it",
         size_text(max_size).text);
}
