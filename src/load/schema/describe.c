/* Spells a value as text, for settings and for metadata given as a dict. */
#include "base/text.h"
#include "base/units.h"
#include "load/limits.h"
#include "load/schema/store.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>

/* Shared containers can spell out to far more than the file holds, so stop somewhere. The result
 * has to stay valid JSON, so with all its closing brackets it must fit the 4,096 bytes of a string.
 */
enum { LONGEST_DESCRIPTION = 3600, MOST_KEYS = LONGEST_DESCRIPTION / 6 };

typedef struct {
    Store *store;
    int depth;
    bool is_cut; /* and an ellipsis says so */
} Description;

typedef struct {
    const char *key;
    Value value;
    size_t position;
} Member;

static void append_value(Description *description, Value value);

static void append(Description *description, const char *text) {
    chars_append(description->store->arena, &description->store->text, text, strlen(text));
}

/* The first call that finds no room appends `ellipsis`. */
static bool has_room(Description *description, const char *ellipsis) {
    if (!description->is_cut && (description->store->text.count >= LONGEST_DESCRIPTION ||
                                 description->depth > MAX_NESTING)) {
        append(description, ellipsis);
        description->is_cut = true;
    }
    return !description->is_cut;
}

static void append_quoted(Description *description, const char *text) {
    append(description, "\"");
    for (const char *end = text + strlen(text); text < end && has_room(description, "…");) {
        uint32_t character = utf8_next(&text, end);
        if (character == '"' || character == '\\' || character == '<' || is_control(character)) {
            char escape[16];
            snprintf(escape, sizeof escape, "\\u%04x", character);
            append(description, escape);
        } else {
            utf8_append(description->store->arena, &description->store->text, character);
        }
    }
    append(description, "\"");
}

/* The fewest digits that read back as the same number, and a point in any locale. */
static ShortText float_text(double number) {
    ShortText result;
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(result.text, sizeof result.text, "%.*g", digits, number);
        if (strtod(result.text, NULL) == number) {
            break;
        }
    }
    char *comma = strchr(result.text, ',');
    if (comma) {
        *comma = '.';
    }
    return result;
}

static ShortText scalar_text(Value value) {
    ShortText result = {"null"};
    if (value.kind == VALUE_BOOL) {
        snprintf(result.text, sizeof result.text, "%s", value.bits ? "true" : "false");
    } else if (value.kind == VALUE_INT) {
        snprintf(result.text, sizeof result.text, "%" PRId64, value.bits);
    } else if (value.kind == VALUE_UNSIGNED) {
        snprintf(result.text, sizeof result.text, "%" PRIu64, (uint64_t)value.bits);
    } else if (value.kind == VALUE_FLOAT && isfinite(value_number(value))) {
        result = float_text(value_number(value));
    }
    return result;
}

static void append_list(Description *description, Value list) {
    append(description, "[");
    ListWalk walk = list_walk(description->store, list);
    Value item;
    for (const char *comma = ""; !description->is_cut && list_next(&walk, &item); comma = ", ") {
        append(description, comma);
        if (has_room(description, "\"…\"")) {
            append_value(description, item);
        }
    }
    append(description, "]");
}

static int member_order(const void *left, const void *right) {
    const Member *a = left;
    const Member *b = right;
    int order = natural_order(a->key, b->key);
    return order != 0 ? order : ORDER(a->position, b->position);
}

/* Keys are sorted, so the result does not depend on how the file was saved. */
static void append_dict(Description *description, Value dict) {
    const Store *store = description->store;
    Items pairs = store_pairs(store, dict);
    Arena *scratch = arena_new(store->arena);
    size_t count = min_size(pairs.count / 2, MOST_KEYS);
    Member *members = NEW_ARRAY(scratch, Member, count);
    for (size_t i = 0; i < count; i++) {
        Value key = pairs.items[2 * i];
        const char *name = store_text(store, key);
        members[i] = (Member){name ? name : arena_copy_text(scratch, scalar_text(key).text),
                              store_member(store, dict, pairs.items[2 * i + 1]), i};
    }
    sort_items(members, count, sizeof *members, member_order);
    append(description, "{");
    for (size_t i = 0; i < count && !description->is_cut; i++) {
        append(description, i > 0 ? ", " : "");
        if (has_room(description, "\"…\": \"…\"")) {
            append_quoted(description, members[i].key);
            append(description, ": ");
            append_value(description, members[i].value);
        }
    }
    append(description, "}");
    arena_free(scratch);
}

static void append_value(Description *description, Value value) {
    description->depth++;
    if (value.kind == VALUE_STRING) {
        append_quoted(description, store_text(description->store, value));
    } else if (is_list(value)) {
        append_list(description, value);
    } else if (is_dict(value)) {
        append_dict(description, value);
    } else {
        append(description, scalar_text(value).text);
    }
    description->depth--;
}

const char *store_describe(Store *store, Value value) {
    if (value.kind == VALUE_STRING) {
        return store_text(store, value);
    }
    store->text.count = 0;
    append_value(&(Description){.store = store}, value);
    VEC_PUSH(store->arena, &store->text, '\0');
    return store->text.items;
}
