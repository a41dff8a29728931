#include "load/json/json_record.h"

#include "base/text.h"
#include "load/limits.h"
#include "load/schema/decimal.h"

#include <errno.h>

/* Any integer of up to this many characters is exact as a double. */
enum { LONGEST_SAFE_INTEGER = 15 };
enum { UNICODE_ESCAPE_LENGTH = 6 };

typedef struct {
    Json *json;
    size_t text_start;
    int64_t offset;
} Copy;

static void delete_tree(void *resource) {
    Json *json = resource;
    cJSON_Delete(json->tree);
    json->tree = NULL;
}

/* cJSON's allocation hooks and its last error are process-wide. Neither is used here, which is what
 * its authors ask of code that parses on several threads. */
Json *json_new(Store *store, Reader *reader, bool plain) {
    Json *json = arena_resource(store->arena, sizeof *json, delete_tree);
    json->arena = store->arena;
    json->reader = reader;
    json->store = store;
    json->plain = plain;
    json->stacks.parent = store->arena;
    json->frames.parent = store->arena;
    return json;
}

static void check_size(const Copy *copy) {
    if (reader_offset(copy->json->reader) - copy->offset > MAX_RECORD_SIZE) {
        fail_too_long("a string, trace entry or block", copy->offset);
    }
}

static void copy_bytes(Json *json, size_t count) {
    chars_append(json->arena, &json->text, json->reader->at, count);
    json->reader->at += count;
}

static void hold_back(Json *json, Value value) {
    VEC_PUSH(json->arena, &json->held, value);
    chars_append(json->arena, &json->text, "null", 4);
}

static bool unicode_escape_at(const Reader *reader, size_t offset, uint32_t *unit) {
    const char *text = (const char *)reader->at + offset;
    return (size_t)(reader->end - reader->at) >= offset + UNICODE_ESCAPE_LENGTH &&
           text[0] == '\\' && text[1] == 'u' && parse_hex(text + 2, 4, unit);
}

static void copy_escape(Json *json) {
    Reader *reader = json->reader;
    if (reader_fill(reader, 2 * (size_t)UNICODE_ESCAPE_LENGTH) < 2) {
        reader_fail_truncated(reader, "JSON");
    }
    uint32_t unit;
    uint32_t second;
    if (!unicode_escape_at(reader, 0, &unit)) {
        copy_bytes(json, 2);
    } else if (is_high_surrogate(unit) &&
               unicode_escape_at(reader, UNICODE_ESCAPE_LENGTH, &second) &&
               is_low_surrogate(second)) {
        copy_bytes(json, 2 * (size_t)UNICODE_ESCAPE_LENGTH);
    } else if (unit == 0 || is_high_surrogate(unit) || is_low_surrogate(unit)) {
        utf8_append(json->arena, &json->text, REPLACEMENT_CHARACTER);
        reader->at += UNICODE_ESCAPE_LENGTH;
    } else {
        copy_bytes(json, UNICODE_ESCAPE_LENGTH);
    }
}

static void copy_string(const Copy *copy) {
    Json *json = copy->json;
    Reader *reader = json->reader;
    copy_bytes(json, 1);
    for (;;) {
        size_t available = reader_need(reader, 1, "JSON");
        size_t length = 0;
        while (length < available && reader->at[length] != '"' && reader->at[length] != '\\') {
            length++;
        }
        copy_bytes(json, length);
        check_size(copy);
        if (length < available && *reader->at == '"') {
            copy_bytes(json, 1);
            return;
        }
        if (length < available) {
            copy_escape(json);
        }
    }
}

static bool is_word_byte(uint8_t byte) {
    bool is_letter = (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z';
    return is_digit(byte) || is_letter || byte == '-' || byte == '+' || byte == '.';
}

static bool word_is(const char *word, size_t length, const char *wanted) {
    return length == strlen(wanted) && memcmp(word, wanted, length) == 0;
}

static bool must_hold_back(const char *word, size_t length, Value *value) {
    if (length > LONGEST_SAFE_INTEGER) {
        return decimal_integer(word, length, value);
    }
    /* A real null is held too, so that every null in the tree stands for a held value. */
    bool is_null = word_is(word, length, "null");
    *value = is_null ? make_value(VALUE_NONE, 0) : float_value(NAN);
    return is_null || word_is(word, length, "NaN") || word_is(word, length, "Infinity") ||
           word_is(word, length, "-Infinity");
}

/* A number or a literal. */
static void copy_word(const Copy *copy) {
    Json *json = copy->json;
    Reader *reader = json->reader;
    size_t start = json->text.count;
    for (bool is_whole = false; !is_whole;) {
        size_t available = reader_need(reader, 1, "JSON");
        size_t length = 0;
        while (length < available && is_word_byte(reader->at[length])) {
            length++;
        }
        is_whole = length < available;
        copy_bytes(json, length);
        check_size(copy);
    }
    const char *word = json->text.items + start;
    size_t length = json->text.count - start;
    Value value;
    if (must_hold_back(word, length, &value)) {
        json->text.count = start;
        hold_back(json, value);
    } else if (memchr(word, 'n', length)) {
        json_fail(json, "expected a value"); /* cJSON might find a null in it */
    }
    VEC_PUSH(json->arena, &json->text, ' ');
}

static bool follows_frames_key(const Copy *copy) {
    static const char key[] = "\"frames\":";
    size_t length = sizeof key - 1;
    const CharVec *text = &copy->json->text;
    if (text->count - copy->text_start <= length) {
        return false;
    }
    const char *start = text->items + text->count - length;
    return memcmp(start, key, length) == 0 && (start[-1] == ',' || start[-1] == '{');
}

static void copy_token(const Copy *copy, int outer_depth, FramesReader read_frames) {
    Json *json = copy->json;
    uint8_t byte = json_peek(json);
    bool is_inside = json->depth > outer_depth;
    if (byte == '"') {
        copy_string(copy);
    } else if (is_word_byte(byte)) {
        copy_word(copy);
    } else if (byte == '[' && read_frames && follows_frames_key(copy)) {
        hold_back(json, read_frames(json));
    } else if (byte == '[' || byte == '{') {
        json_deepen(json);
        copy_bytes(json, 1);
    } else if (is_inside && (byte == ']' || byte == '}' || byte == ',' || byte == ':')) {
        json->depth -= byte == ']' || byte == '}';
        VEC_PUSH(json->arena, &json->text, (char)*json->reader->at++);
    } else {
        json_fail(json, "expected a value");
    }
}

/* Points each null at the value that it stands for. They come in the order of the text. */
static void restore_held(cJSON *node, int *next_held) {
    for (; node; node = node->next) {
        if (cJSON_IsNull(node)) {
            node->valueint = (*next_held)++;
        }
        restore_held(node->child, next_held);
    }
}

const cJSON *json_record(Json *json, FramesReader read_frames) {
    json_peek(json);
    /* read_frames() calls this again, so `text` and `held` are used as stacks. */
    Copy copy = {json, json->text.count, reader_offset(json->reader)};
    size_t first_held = json->held.count;
    int outer_depth = json->depth;
    do {
        copy_token(&copy, outer_depth, read_frames);
        check_size(&copy);
    } while (json->depth > outer_depth);
    VEC_PUSH(json->arena, &json->text, '\0');

    delete_tree(json);
    errno = 0;
    json->tree = cJSON_ParseWithLengthOpts(json->text.items + copy.text_start,
                                           json->text.count - copy.text_start, NULL, true);
    if (!json->tree && errno == ENOMEM) {
        fail_out_of_memory();
    }
    if (!json->tree) {
        fail(STATUS_BAD_INPUT, "damaged JSON in the value at byte %" PRId64, copy.offset);
    }
    int next_held = (int)first_held;
    restore_held(json->tree, &next_held);
    json->text.count = copy.text_start;
    json->held.count = first_held; /* the values stay readable until the next call */
    return json->tree;
}

Value json_leaf(Json *json, const cJSON *node) {
    switch (node ? node->type : cJSON_Invalid) {
    case cJSON_Invalid:
        return make_value(VALUE_NONE, 0);
    case cJSON_NULL:
        return json->held.items[node->valueint];
    case cJSON_Number:
        return float_value(node->valuedouble);
    case cJSON_String:
        return store_string(json->store, node->valuestring, strlen(node->valuestring));
    case cJSON_True:
    case cJSON_False:
        return make_value(VALUE_BOOL, node->type == cJSON_True);
    default:
        return make_value(VALUE_OPAQUE, 0);
    }
}
