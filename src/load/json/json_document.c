#include "load/json/json_document.h"

#include "base/text.h"
#include "load/json/json_value.h"
#include "load/profiler/chrome_trace.h"
#include "load/profiler/profile_timeline.h"
#include "load/schema/saved_summary.h"
#include "load/schema/vocabulary.h"

/* Objects that can be too large to parse whole: a segment; and a summary's inputs and devices. */
enum { SEGMENT_LEVELS = 1, SUMMARY_LEVELS = 2 };
enum { SNIFF_DISTANCE = 512 };

typedef struct {
    ChromeTrace *chrome_trace;
    int64_t base_time_ns;
    Value schema;
    Value inputs;
} Root;

/* Sifting reads only what may be part of a snapshot, and the containers around that. So a large
 * document of some other kind takes no memory. It gives VALUE_NONE where nothing is left. */
static Value sift_value(Json *json);

static void keep_pair(Json *json, Value key, Value value) {
    if (value.kind != VALUE_NONE) {
        VEC_PUSH(json->arena, &json->items, key);
        VEC_PUSH(json->arena, &json->items, value);
    }
}

static Value kept_pairs(Json *json, size_t first) {
    size_t count = json->items.count - first;
    json->items.count = first;
    return count == 0 ? make_value(VALUE_NONE, 0)
                      : store_plain_dict(json->store, (Items){json->items.items + first, count});
}

static void sift_member(Json *json, Value key) {
    bool holds_segments = key.bits == KEY_SEGMENTS || key.bits == KEY_HOST_SEGMENTS;
    keep_pair(json, key,
              is_root_key(key.bits) ? json_read_value(json, holds_segments ? SEGMENT_LEVELS : 0)
                                    : sift_value(json));
}

static Value sift_object(Json *json) {
    size_t first = json->items.count;
    json_enter(json, '{');
    while (json_next(json, '}')) {
        sift_member(json, json_read_key(json));
    }
    return kept_pairs(json, first);
}

/* How far the first byte inside the array that `reader` is at lies ahead. */
static size_t first_item_distance(Reader *reader) {
    size_t available = min_size(reader_fill(reader, SNIFF_DISTANCE), SNIFF_DISTANCE);
    size_t distance = 1;
    while (distance < available && is_json_space(reader->at[distance])) {
        distance++;
    }
    return distance;
}

/* That byte, or 0 if it is too far away. */
static uint8_t first_byte_inside(Reader *reader) {
    size_t distance = first_item_distance(reader);
    return distance < min_size(reader_fill(reader, 1), SNIFF_DISTANCE) ? reader->at[distance] : 0;
}

/* Whether the array's first item is an object with a segment's keys before any object of its own.
 */
static bool starts_with_segment(Reader *reader) {
    if (first_byte_inside(reader) != '{') {
        return false;
    }
    size_t end = first_item_distance(reader) + 1;
    size_t available = min_size(reader_fill(reader, 1), SNIFF_DISTANCE);
    while (end < available && reader->at[end] != '{') {
        end++;
    }
    return reader_sees(reader, "\"total_size\"", end) || reader_sees(reader, "\"blocks\"", end);
}

/* Gives a dict from index to item, since most items are left out. */
static Value sift_array(Json *json) {
    if (starts_with_segment(json->reader)) {
        return json_read_value(json, SEGMENT_LEVELS);
    }
    size_t first = json->items.count;
    json_enter(json, '[');
    for (int64_t index = 0; json_next(json, ']'); index++) {
        keep_pair(json, make_value(VALUE_INT, index), sift_value(json));
    }
    return kept_pairs(json, first);
}

static Value sift_value(Json *json) {
    uint8_t first = json_peek(json);
    if (first == '{' || first == '[') {
        return first == '{' ? sift_object(json) : sift_array(json);
    }
    json_skip(json);
    return make_value(VALUE_NONE, 0);
}

static void read_root_member(Harvest *harvest, Json *json, Root *root) {
    Value key = json_read_key(json);
    const char *name = store_text(json->store, key);
    if (text_equal(name, "traceEvents") && json_peek(json) == '[' && !root->chrome_trace) {
        root->chrome_trace = chrome_trace_read(json, harvest_snapshot(harvest));
    } else if (text_equal(name, "baseTimeNanoseconds")) {
        Value value = json_read_value(json, 0);
        root->base_time_ns = value.kind == VALUE_INT ? value.bits : 0;
    } else if (text_equal(name, "schema")) {
        root->schema = json_read_value(json, 0);
    } else if (text_equal(name, "inputs")) {
        root->inputs = json_read_value(json, SUMMARY_LEVELS);
        keep_pair(json, key, root->inputs);
    } else {
        sift_member(json, key);
    }
}

static void read_object(Harvest *harvest, Json *json) {
    Root root = {0};
    json_enter(json, '{');
    while (json_next(json, '}')) {
        read_root_member(harvest, json, &root);
    }
    if (root.chrome_trace) {
        chrome_trace_finish(root.chrome_trace, root.base_time_ns);
    }
    harvest_value(harvest, kept_pairs(json, 0));
    if (harvest->snapshots.count == harvest->first_snapshot && root.schema.kind == VALUE_INT &&
        root.inputs.kind == VALUE_LIST) {
        harvest_summaries(harvest, saved_summary_read(json->store, root.schema, root.inputs));
    }
}

static void read_array(Harvest *harvest, Json *json) {
    Reader *reader = json->reader;
    uint8_t first = first_byte_inside(reader);
    if (first == '[' && !reader_sees(reader, "{", SNIFF_DISTANCE)) {
        profile_timeline_read(json, harvest_snapshot(harvest));
    } else if (first == '{' && reader_sees(reader, "\"ph\"", SNIFF_DISTANCE)) {
        chrome_trace_finish(chrome_trace_read(json, harvest_snapshot(harvest)), 0);
    } else {
        harvest_value(harvest, first == ']' ? json_read_value(json, 0) : sift_array(json));
    }
}

void json_read_documents(Harvest *harvest, bool plain) {
    Json *json = NULL;
    while (json_skip_space(harvest->reader)) {
        bool has_new_store = !harvest->store;
        harvest_open_document(harvest);
        json = has_new_store ? json_new(harvest->store, harvest->reader, plain) : json;
        uint8_t first = json_peek(json);
        if (first == '{') {
            read_object(harvest, json);
        } else if (first == '[') {
            read_array(harvest, json);
        } else if (harvest_is_certain(harvest) || harvest->snapshots.count > 0) {
            json_fail(json, "more text follows the end of the document");
        } else {
            /* Most likely a log, whose lines start with a rank or a date in brackets. */
            refuse(REFUSAL_UNRELATED, "not a memory snapshot: it is no list of \"segments\"");
        }
        harvest_close_document(harvest);
    }
}
