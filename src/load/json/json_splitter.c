#include "load/json/json_splitter.h"

#include "load/limits.h"

void json_fail(const Json *json, const char *problem) {
    fail(STATUS_BAD_INPUT, "damaged JSON at byte %" PRId64 ": %s", reader_offset(json->reader),
         problem);
}

bool json_skip_space(Reader *reader) {
    while (reader_fill(reader, 1) > 0) {
        if (!is_json_space(*reader->at)) {
            return true;
        }
        reader->at++;
    }
    return false;
}

uint8_t json_peek(Json *json) {
    if (!json_skip_space(json->reader)) {
        reader_fail_truncated(json->reader, "JSON");
    }
    return *json->reader->at;
}

void json_expect(Json *json, char wanted) {
    if (json_peek(json) != (uint8_t)wanted) {
        json_fail(json, arena_printf(json->arena, "expected '%c'", wanted));
    }
    json->reader->at++;
}

void json_deepen(Json *json) {
    if (++json->depth > MAX_NESTING) {
        fail_too_deep(reader_offset(json->reader));
    }
}

void json_enter(Json *json, char opener) {
    json_expect(json, opener);
    json_deepen(json);
    json->at_first_item = true;
}

bool json_next(Json *json, char closer) {
    bool is_first = json->at_first_item;
    json->at_first_item = false;
    if (json_peek(json) == (uint8_t)closer) {
        json->reader->at++;
        json->depth--;
        return false;
    }
    if (!is_first) {
        json_expect(json, ',');
    }
    return true;
}

static uint8_t take_byte(Reader *reader) {
    reader_need(reader, 1, "JSON");
    return *reader->at++;
}

static void skip_rest_of_string(Reader *reader) {
    int64_t start = reader_offset(reader);
    size_t length = 0;
    for (uint8_t byte; (byte = take_byte(reader)) != '"';) {
        if (byte == '\\') {
            take_byte(reader);
        }
        if (++length > MAX_RECORD_SIZE) {
            fail_too_long("a string", start);
        }
    }
}

void json_skip(Json *json) {
    int outer_depth = json->depth;
    for (bool is_first = true;; is_first = false) {
        uint8_t byte = json_peek(json);
        bool closes = byte == ']' || byte == '}';
        if (json->depth == outer_depth && (closes || byte == ',')) {
            if (is_first) {
                json_fail(json, "expected a value");
            }
            return;
        }
        json->reader->at++;
        if (byte == '"') {
            skip_rest_of_string(json->reader);
        } else if (byte == '[' || byte == '{') {
            json_deepen(json);
        } else if (closes) {
            json->depth--;
        }
    }
}
