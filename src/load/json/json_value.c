#include "load/json/json_value.h"

#include "load/schema/vocabulary.h"

/* How far ahead the end of a stack or frame is looked for. Longer ones take the plain path. */
enum { LOOK_AHEAD = 32 << 10, LOOK_FURTHER = 512 << 10 };

/* `items` is used as a stack: a container's items lie from `first` up until it is complete. */
static Items take_items(Json *json, size_t first) {
    Items items = {0};
    if (json->items.count > first) {
        items = (Items){json->items.items + first, json->items.count - first};
    }
    json->items.count = first;
    return items;
}

static Value finish_container(Json *json, size_t first, bool is_object) {
    Items items = take_items(json, first);
    return is_object ? store_dict(json->store, items) : store_plain_list(json->store, items);
}

static void push_item(Json *json, Value item) {
    VEC_PUSH(json->arena, &json->items, item);
}

static void append_item(Json *json, size_t first, Value item) {
    if (json->items.count > first) {
        list_append(json->arena, &json->items, item);
    } else {
        push_item(json, item);
    }
}

static Value tree_value(Json *json, const cJSON *node) {
    bool is_object = node->type == cJSON_Object;
    if (!is_object && node->type != cJSON_Array) {
        return json_leaf(json, node);
    }
    size_t first = json->items.count;
    for (const cJSON *child = node->child; child; child = child->next) {
        if (is_object) {
            push_item(json, store_string(json->store, child->string, strlen(child->string)));
        }
        push_item(json, tree_value(json, child));
    }
    return finish_container(json, first, is_object);
}

static Value parse_frame(Json *json) {
    return tree_value(json, json_record(json, NULL));
}

/* The next two guess where a value ends, without minding strings: that is far cheaper, and a wrong
 * guess only misses the cache. They return its length, or 0. */
typedef size_t (*LengthGuess)(const uint8_t *start, const uint8_t *end);

static size_t guess_stack_length(const uint8_t *start, const uint8_t *end) {
    for (const uint8_t *at = start; (at = memchr(at, ']', (size_t)(end - at))) != NULL; at++) {
        const uint8_t *before = at - 1;
        while (is_json_space(*before)) {
            before--;
        }
        if (*before == '}' || before == start) {
            return (size_t)(at + 1 - start);
        }
    }
    return 0;
}

static size_t guess_frame_length(const uint8_t *start, const uint8_t *end) {
    for (const uint8_t *at = start; (at = memchr(at, '}', (size_t)(end - at))) != NULL; at++) {
        const uint8_t *after = at + 1;
        while (after < end && (is_json_space(*after) || *after == ',')) {
            after++;
        }
        if (after < end && (*after == '{' || *after == ']')) {
            return (size_t)(at + 1 - start);
        }
    }
    return 0;
}

static size_t look_ahead(Reader *reader, LengthGuess guess, size_t distance) {
    size_t available = min_size(reader_fill(reader, 1), distance);
    size_t length = guess(reader->at, reader->at + available);
    if (length == 0 && available < distance) {
        available = min_size(reader_fill(reader, LOOK_AHEAD), distance);
        length = guess(reader->at, reader->at + available);
    }
    return length;
}

/* The fast path: parses the next value only if its bytes have not been seen before. */
static Value read_cached(Json *json, ByteCache *cache, size_t length, Value (*parse)(Json *json)) {
    Reader *reader = json->reader;
    if (length == 0) {
        return parse(json);
    }
    uint32_t id = byte_cache_id(cache, reader->at, length);
    if (cache->values.items[id].kind != VALUE_NONE) {
        reader->at += length;
        return cache->values.items[id];
    }
    int64_t start = reader_offset(reader);
    Value value = parse(json);
    if (reader_offset(reader) - start == (int64_t)length) {
        cache->values.items[id] = value;
    }
    return value;
}

static Value parse_stack(Json *json) {
    size_t first = json->items.count;
    json_enter(json, '[');
    while (json_next(json, ']')) {
        bool may_be_known = json_peek(json) == '{' && !json->plain;
        size_t length = may_be_known ? look_ahead(json->reader, guess_frame_length, LOOK_AHEAD) : 0;
        push_item(json, read_cached(json, &json->frames, length, parse_frame));
    }
    return store_list(json->store, take_items(json, first));
}

static Value read_stack(Json *json) {
    size_t length = json->plain ? 0 : look_ahead(json->reader, guess_stack_length, LOOK_FURTHER);
    return read_cached(json, &json->stacks, length, parse_stack);
}

/* Most keys need no parser. Returns false if this one does. */
static bool take_simple_key(Json *json, Value *key) {
    Reader *reader = json->reader;
    const uint8_t *end = reader->at + 1;
    while (end < reader->end && *end != '"' && *end != '\\' && *end != '\0') {
        end++;
    }
    if (json->plain || end == reader->end || *end != '"') {
        return false;
    }
    *key = store_string(json->store, reader->at + 1, (size_t)(end - reader->at) - 1);
    reader->at = end + 1;
    return true;
}

Value json_read_key(Json *json) {
    if (json_peek(json) != '"') {
        json_fail(json, "expected a key in double quotes");
    }
    Value key;
    if (!take_simple_key(json, &key)) {
        key = json_leaf(json, json_record(json, NULL));
    }
    json_expect(json, ':');
    return key;
}

static Value walk_array(Json *json, int object_levels) {
    size_t first = json->items.count;
    json_enter(json, '[');
    while (json_next(json, ']')) {
        append_item(json, first, json_read_value(json, object_levels));
    }
    return finish_container(json, first, false);
}

static Value walk_object(Json *json, int object_levels) {
    size_t first = json->items.count;
    json_enter(json, '{');
    while (json_next(json, '}')) {
        Value key = json_read_key(json);
        push_item(json, key);
        bool is_stack = key.bits == KEY_FRAMES && json_peek(json) == '[';
        push_item(json, is_stack ? read_stack(json) : json_read_value(json, object_levels - 1));
    }
    return finish_container(json, first, true);
}

Value json_read_value(Json *json, int object_levels) {
    uint8_t first = json_peek(json);
    if (first == '[') {
        return walk_array(json, object_levels);
    }
    if (first == '{' && object_levels > 0) {
        return walk_object(json, object_levels);
    }
    return tree_value(json, json_record(json, json->plain ? NULL : read_stack));
}
