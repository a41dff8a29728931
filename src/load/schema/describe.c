/* Spells a value as text, for settings and for metadata given as a dict. */
#include "base/text.h"
#include "base/units.h"
#include "load/schema/store.h"
#include "load/schema/vocabulary.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* Shared containers can spell out to far more than the file holds, so stop somewhere. */
enum { LONGEST_DESCRIPTION = 2000, MOST_KEYS = 64 };

typedef struct {
    const char *key;
    Value value;
    size_t position;
} Member;

static void append_value(Store *store, Value value);

static bool is_full(const Store *store) {
    return store->text.count >= LONGEST_DESCRIPTION;
}

static void append(Store *store, const char *text) {
    chars_append(store->arena, &store->text, text, strlen(text));
}

static void append_quoted(Store *store, const char *text) {
    append(store, "\"");
    for (const char *end = text + strlen(text); text < end && !is_full(store);) {
        uint32_t character = utf8_next(&text, end);
        if (character == '"' || character == '\\' || character == '<' || is_control(character)) {
            char escape[16];
            snprintf(escape, sizeof escape, "\\u%04x", character);
            append(store, escape);
        } else {
            utf8_append(store->arena, &store->text, character);
        }
    }
    append(store, "\"");
}

static void append_list(Store *store, Items items) {
    append(store, "[");
    for (size_t i = 0; i < items.count && !is_full(store); i++) {
        append(store, i > 0 ? ", " : "");
        append_value(store, items.items[i]);
    }
    append(store, "]");
}

static int member_order(const void *left, const void *right) {
    const Member *a = left;
    const Member *b = right;
    int order = natural_order(a->key, b->key);
    return order != 0 ? order : ORDER(a->position, b->position);
}

/* Keys are sorted, so the result does not depend on how the file was saved. */
static void append_dict(Store *store, Items pairs) {
    Arena *scratch = arena_new(store->arena);
    size_t count = min_size(pairs.count / 2, MOST_KEYS);
    Member *members = NEW_ARRAY(scratch, Member, count);
    for (size_t i = 0; i < count; i++) {
        Value key = pairs.items[2 * i];
        const char *name = store_text(store, key);
        if (!name) {
            name = key.kind == VALUE_INT ? arena_printf(scratch, "%" PRId64, key.bits) : "?";
        }
        members[i] = (Member){name, pairs.items[2 * i + 1], i};
    }
    sort_items(members, count, sizeof *members, member_order);
    append(store, "{");
    for (size_t i = 0; i < count && !is_full(store); i++) {
        append(store, i > 0 ? ", " : "");
        append_quoted(store, members[i].key);
        append(store, ": ");
        append_value(store, members[i].value);
    }
    append(store, "}");
    arena_free(scratch);
}

/* The readers take any dict with two of a frame's three keys for a frame, a user's too. */
static void append_frame(Store *store, FrameId id) {
    const Symbols *symbols = &store->snapshot->symbols;
    const Frame *frame = frame_of(symbols, id);
    Value pairs[6] = {0};
    size_t count = 0;
    if (frame->file != WORD_EMPTY) {
        pairs[count++] = make_value(VALUE_STRING, KEY_FILENAME);
        pairs[count++] = make_value(VALUE_STRING, frame->file);
    }
    if (frame->line != 0) {
        pairs[count++] = make_value(VALUE_STRING, KEY_LINE);
        pairs[count++] = make_value(VALUE_INT, frame->line);
    }
    if (frame->function != WORD_EMPTY) {
        pairs[count++] = make_value(VALUE_STRING, KEY_NAME);
        pairs[count++] = make_value(VALUE_STRING, frame->function);
    }
    append_dict(store, (Items){pairs, count});
}

static void append_stack(Store *store, StackId id) {
    Stack stack = stack_of(&store->snapshot->symbols, id);
    append(store, "[");
    for (size_t i = 0; i < stack.depth && !is_full(store); i++) {
        append(store, i > 0 ? ", " : "");
        append_frame(store, stack.frames[i]);
    }
    append(store, "]");
}

static ShortText scalar_text(Value value) {
    ShortText result = {"null"};
    if (value.kind == VALUE_BOOL) {
        snprintf(result.text, sizeof result.text, "%s", value.bits ? "true" : "false");
    } else if (value.kind == VALUE_INT) {
        snprintf(result.text, sizeof result.text, "%" PRId64, value.bits);
    } else if (value.kind == VALUE_UNSIGNED) {
        snprintf(result.text, sizeof result.text, "%" PRIu64, (uint64_t)value.bits);
    } else if (value.kind == VALUE_FLOAT && fabs(value_number(value)) < 1e9) {
        result = decimal_text(value_number(value), 9);
    }
    return result;
}

static void append_value(Store *store, Value value) {
    if (value.kind == VALUE_STRING) {
        append_quoted(store, store_text(store, value));
    } else if (value.kind == VALUE_LIST) {
        append_list(store, store_items(store, value));
    } else if (value.kind == VALUE_DICT) {
        append_dict(store, store_items(store, value));
    } else if (value.kind == VALUE_FRAME) {
        append_frame(store, (FrameId)value.bits);
    } else if (value.kind == VALUE_STACK) {
        append_stack(store, (StackId)value.bits);
    } else {
        append(store, scalar_text(value).text);
    }
}

StringId store_describe(Store *store, Value value) {
    if (value.kind == VALUE_STRING) {
        return (StringId)value.bits;
    }
    store->text.count = 0;
    append_value(store, value);
    return (StringId)store_string(store, store->text.items, store->text.count).bits;
}
