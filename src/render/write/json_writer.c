#include "render/write/json_writer.h"

static bool is_inline(const JsonWriter *json) {
    return json->inline_depth != 0;
}

static void new_line(JsonWriter *json) {
    out_raw(json->out, "\n");
    out_spaces(json->out, (size_t)json->depth * 2);
}

static void start_item(JsonWriter *json, const char *key) {
    if (json->has_items) {
        out_raw(json->out, is_inline(json) ? ", " : ",");
    }
    if (json->depth > 0 && !is_inline(json)) {
        new_line(json);
    }
    if (key) {
        out_format(json->out, "\"%s\": ", key);
    }
    json->has_items = true;
}

void json_open(JsonWriter *json, const char *key, char opener) {
    start_item(json, key);
    out_bytes(json->out, &opener, 1);
    json->depth++;
    json->has_items = false;
}

void json_open_inline(JsonWriter *json, const char *key, char opener) {
    json_open(json, key, opener);
    if (!is_inline(json)) {
        json->inline_depth = json->depth;
    }
}

void json_close(JsonWriter *json, char closer) {
    json->depth--;
    if (json->has_items && !is_inline(json)) {
        new_line(json);
    }
    if (json->depth < json->inline_depth) {
        json->inline_depth = 0;
    }
    out_bytes(json->out, &closer, 1);
    out_raw(json->out, json->depth == 0 ? "\n" : "");
    json->has_items = true;
}

void json_put_raw(JsonWriter *json, const char *key, const char *spelled) {
    start_item(json, key);
    out_raw(json->out, spelled);
}

void json_put_number(JsonWriter *json, const char *key, int64_t number) {
    json_put_raw(json, key, number == UNKNOWN ? "null" : "");
    if (number != UNKNOWN) {
        out_format(json->out, "%" PRId64, number);
    }
}

void json_put_text(JsonWriter *json, const char *key, const char *text) {
    json_put_raw(json, key, text ? "" : "null");
    if (text) {
        out_format(json->out, "\"%s\"", text);
    }
}

void json_put_bool(JsonWriter *json, const char *key, bool truth) {
    json_put_raw(json, key, truth ? "true" : "false");
}

void json_put_texts(JsonWriter *json, const char *key, const TextVec *texts) {
    json_open(json, key, '[');
    for (size_t i = 0; i < texts->count; i++) {
        json_put_text(json, NULL, texts->items[i]);
    }
    json_close(json, ']');
}

void json_put_measures(JsonWriter *json, const char *key, const Measures *measures) {
    json_open_inline(json, key, '{');
    for (Measure measure = 0; measure < MEASURE_COUNT; measure++) {
        json_put_number(json, measure_name(measure), measures->bytes[measure]);
    }
    json_close(json, '}');
}

void json_put_site(JsonWriter *json, Site site) {
    json_put_text(json, "site", site.text);
    json_put_text(json, "file", site.file);
    json_put_number(json, "line", site.line != 0 ? site.line : UNKNOWN);
    json_put_text(json, "function", site.function);
}

void json_put_answer(JsonWriter *json, const char *key, Answer answer) {
    static const char *const spellings[] = {"null", "false", "true"};
    json_put_raw(json, key, spellings[answer]);
}
