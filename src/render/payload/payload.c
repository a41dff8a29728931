#include "render/payload/payload.h"

#include "render/picture/palette.h"
#include "render/write/deflate_sink.h"

/* The fastest level costs little in size here, since the columns are very repetitive. */
enum { DEFLATE_LEVEL = 1 };

Payload *payload_new(Arena *arena, const ColumnSpec *specs, size_t count) {
    Payload *payload = NEW(arena, Payload);
    payload->arena = arena;
    payload->header = (Out){.arena = arena, .dialect = DIALECT_JSON, .is_page_data = true};
    payload->json.out = &payload->header;
    payload->columns = NEW_ARRAY(arena, Column, count);
    payload->column_count = count;
    for (size_t i = 0; i < count; i++) {
        payload->columns[i].spec = specs[i];
    }
    json_open_inline(&payload->json, NULL, '{');
    return payload;
}

void payload_labels(Payload *payload, const TextVec *labels, const SourceLines *sources) {
    json_put_texts(&payload->json, "labels", labels);
    json_open(&payload->json, "sourceLines", '{');
    for (size_t i = 0; i < labels->count; i++) {
        const char *line = source_line(sources, labels->items[i]);
        if (line) {
            json_put_text(&payload->json, arena_printf(payload->arena, "%zu", i), line);
        }
    }
    json_close(&payload->json, '}');
}

static void write_palette(JsonWriter *json) {
    static const struct {
        const char *name;
        Color color;
    } named[] = {{"other", COLOR_OTHER},       {"mixed", COLOR_MIXED}, {"pending", COLOR_PENDING},
                 {"rounding", COLOR_ROUNDING}, {"free", COLOR_FREE},   {"added", COLOR_ADDED},
                 {"removed", COLOR_REMOVED}};
    json_open(json, "colors", '{');
    for (size_t i = 0; i < COUNT_OF(named); i++) {
        json_put_text(json, named[i].name, color_hex(named[i].color));
    }
    json_close(json, '}');
}

static void finish_header(Payload *payload) {
    JsonWriter *json = &payload->json;
    write_palette(json);
    json_open(json, "columns", '[');
    for (size_t i = 0; i < payload->column_count; i++) {
        const Column *column = &payload->columns[i];
        json_open(json, NULL, '[');
        json_put_text(json, NULL, column->spec.name);
        json_put_number(json, NULL, (int64_t)column->count);
        json_put_bool(json, NULL, column->spec.is_delta);
        json_close(json, ']');
    }
    json_close(json, ']');
    json_close(json, '}');
}

bool payload_write(Out *out, Payload *payload, size_t budget) {
    finish_header(payload);
    Out deflated = {.arena = payload->arena};
    Sink *sink = deflate_sink(payload->arena, &deflated, WRAP_ZLIB, DEFLATE_LEVEL);
    sink->write(sink, payload->header.buffer.items, payload->header.buffer.count);
    for (size_t i = 0; i < payload->column_count; i++) {
        const Column *column = &payload->columns[i];
        sink->write(sink, (const char *)column->bytes.items, column->bytes.count);
    }
    deflate_sink_finish(sink);
    if (deflated.buffer.count / 3 * 4 > budget) {
        return false;
    }
    out_raw(out, "<script type=\"application/octet-stream\" class=\"sv-data\">");
    out_base64(out, deflated.buffer.items, deflated.buffer.count);
    out_raw(out, "</script>\n");
    return true;
}
