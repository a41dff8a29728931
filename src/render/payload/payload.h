/* The data that a page's script reads; src/web/model/payload.js is the other end.
 *
 * It is a line of JSON followed by columns of integers, deflated and then written in base64. The
 * JSON's "columns" lists each as [name, count, is_delta]. An integer is a zigzag varint, and in a
 * delta column it is the difference from the one before. */
#ifndef SNAPVIZ_RENDER_PAYLOAD_PAYLOAD_H
#define SNAPVIZ_RENDER_PAYLOAD_PAYLOAD_H

#include "render/write/json_writer.h"

/* A page may not exceed 8 MiB. What is left of that is for its frame and overview. */
enum { PAGE_CONTENT_BUDGET = 6 << 20 };

typedef struct {
    const char *name;
    bool is_delta;
} ColumnSpec;

typedef struct {
    ColumnSpec spec;
    VEC(uint8_t) bytes;
    size_t count;
    int64_t previous;
} Column;

typedef struct {
    Arena *arena;
    Out header;
    JsonWriter json; /* an open object, for the caller's own keys */
    Column *columns;
    size_t column_count;
} Payload;

Payload *payload_new(Arena *arena, const ColumnSpec *specs, size_t count);

static inline void payload_put(Payload *payload, size_t column_index, int64_t value) {
    Column *column = &payload->columns[column_index];
    int64_t stored = column->spec.is_delta ? value - column->previous : value;
    uint64_t zigzag = stored < 0 ? ~((uint64_t)stored << 1) : (uint64_t)stored << 1;
    VEC_RESERVE(payload->arena, &column->bytes, 10);
    for (; zigzag >= 0x80; zigzag >>= 7) {
        column->bytes.items[column->bytes.count++] = (uint8_t)(zigzag | 0x80);
    }
    column->bytes.items[column->bytes.count++] = (uint8_t)zigzag;
    column->previous = value;
    column->count++;
}

/* The keys "labels", and "sourceLines" for those of them that have one. `sources` may be NULL. */
void payload_labels(Payload *payload, const TextVec *labels, const SourceLines *sources);

/* Writes it as a script element that is never run, unless that would take more than `budget`. */
bool payload_write(Out *out, Payload *payload, size_t budget);

#endif
