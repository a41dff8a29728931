#include "load/schema/recorder_values.h"

#include "base/text.h"

/* A dict takes at least this many bytes to spell, so one that costs more is being repeated. */
enum { COST_OF_A_DICT = 8 };
/* That of complex128. */
enum { LARGEST_ELEMENT = 16 };

static const char place[] = "the recorder's key";

Value key_value(KeyDict dict, const char *key) {
    return store_lookup(dict.store, dict.dict, key);
}

KeyDict key_dict(KeyDict dict, const char *key) {
    return (KeyDict){dict.arena, dict.store, key_value(dict, key)};
}

Items key_items(KeyDict dict, const char *key) {
    Value list = key_value(dict, key);
    Items items = list.kind == VALUE_LIST ? store_items(dict.store, list) : (Items){0};
    store_spend(dict.store, items.count, place);
    return items;
}

ListWalk key_list(KeyDict dict, const char *key) {
    return list_walk(dict.store, key_value(dict, key));
}

bool key_list_next(ListWalk *list, KeyDict *item) {
    if (!list_next(list, &item->dict)) {
        return false;
    }
    store_spend(item->store, COST_OF_A_DICT + store_pairs(item->store, item->dict).count, place);
    return true;
}

int64_t key_count(KeyDict dict, const char *key) {
    Value value = key_value(dict, key);
    bool is_count = value.kind == VALUE_INT && value.bits >= 0 && value.bits <= MAX_SIZE;
    return is_count ? value.bits : UNKNOWN;
}

int64_t key_ordinal(KeyDict dict, const char *key, size_t highest) {
    int64_t count = key_count(dict, key);
    return count > 0 && (size_t)count <= highest ? count : 0;
}

Answer key_answer(KeyDict dict, const char *key) {
    Value value = key_value(dict, key);
    return value.kind == VALUE_BOOL ? answer_of(value.bits != 0) : ANSWER_UNKNOWN;
}

bool key_flag(KeyDict dict, const char *key) {
    return key_answer(dict, key) == ANSWER_YES;
}

const char *key_text(KeyDict dict, const char *key, const char *otherwise) {
    const char *text = store_text(dict.store, key_value(dict, key));
    if (!text || !*text) {
        return otherwise;
    }
    const char *shortened = shorten(dict.arena, text, LONGEST_RECORDED_NAME);
    return shortened == text ? arena_copy_text(dict.arena, text) : shortened;
}

/* An empty tensor is held to the same limit, so that any of its sizes can be multiplied safely. */
static bool read_sizes(Items sizes, TensorShape *shape) {
    int64_t room = MAX_SIZE / shape->element_size;
    for (size_t i = 0; i < sizes.count; i++) {
        Value size = sizes.items[i];
        if (i == MAX_DIMENSIONS || size.kind != VALUE_INT || size.bits < 0 || size.bits > room) {
            return false;
        }
        room /= max_i64(size.bits, 1);
        shape->sizes[shape->dimensions++] = size.bits;
    }
    return true;
}

TensorShape key_shape(KeyDict dict) {
    TensorShape unknown = {.element_size = (int)key_ordinal(dict, "element_size", LARGEST_ELEMENT)};
    TensorShape shape = unknown;
    if (shape.element_size == 0 || key_value(dict, "shape").kind != VALUE_LIST ||
        !read_sizes(key_items(dict, "shape"), &shape)) {
        return unknown;
    }
    shape.dtype = key_text(dict, "dtype", NULL);
    return shape.dtype ? shape : unknown;
}
