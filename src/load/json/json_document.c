#include "load/json/json_document.h"

#include "base/text.h"
#include "load/json/json_value.h"
#include "load/profiler/chrome_trace.h"
#include "load/profiler/profile_timeline.h"
#include "load/schema/saved_summary.h"
#include "load/schema/schema.h"
#include "load/schema/vocabulary.h"

/* Objects that can be too large to parse whole: a segment; and a summary's inputs and devices. */
enum { SEGMENT_LEVELS = 1, SUMMARY_LEVELS = 2 };
enum { SNIFF_DISTANCE = 512 };

typedef struct {
    ValueVec snapshot_pairs;
    ChromeTrace *chrome_trace;
    int64_t base_time_ns;
    Value schema;
    Value inputs;
} Root;

static void read_root_member(Json *json, Root *root) {
    Value key = json_read_key(json);
    const char *name = store_text(json->store, key);
    if (key.bits >= KEY_SEGMENTS && key.bits <= KEY_LAST_OF_ROOT) {
        bool holds_segments = key.bits == KEY_SEGMENTS || key.bits == KEY_HOST_SEGMENTS;
        Value value = json_read_value(json, holds_segments ? SEGMENT_LEVELS : 0);
        VEC_PUSH(json->arena, &root->snapshot_pairs, key);
        VEC_PUSH(json->arena, &root->snapshot_pairs, value);
    } else if (text_equal(name, "traceEvents") && json_peek(json) == '[') {
        root->chrome_trace = chrome_trace_read(json);
    } else if (text_equal(name, "baseTimeNanoseconds")) {
        Value value = json_read_value(json, 0);
        root->base_time_ns = value.kind == VALUE_INT ? value.bits : 0;
    } else if (text_equal(name, "schema")) {
        root->schema = json_read_value(json, 0);
    } else if (text_equal(name, "inputs")) {
        root->inputs = json_read_value(json, SUMMARY_LEVELS);
    } else {
        json_skip(json);
    }
}

static Loaded read_object(Json *json) {
    Store *store = json->store;
    Root root = {0};
    json_enter(json, '{');
    while (json_next(json, '}')) {
        read_root_member(json, &root);
    }
    Items pairs = {root.snapshot_pairs.items, root.snapshot_pairs.count};
    if (pairs.count == 0 && root.schema.kind == VALUE_INT && root.inputs.kind == VALUE_LIST) {
        return (Loaded){.summaries = saved_summary_read(store, root.schema, root.inputs)};
    }
    if (root.chrome_trace) {
        chrome_trace_finish(root.chrome_trace, root.base_time_ns);
    } else {
        schema_read_snapshot(store, store_plain_dict(store, pairs));
    }
    return (Loaded){.snapshot = store->snapshot};
}

/* The first byte inside the array that `reader` is at, or 0 if it is too far away. */
static uint8_t first_byte_inside(Reader *reader) {
    size_t available = reader_fill(reader, SNIFF_DISTANCE);
    for (size_t i = 1; i < available; i++) {
        if (!is_json_space(reader->at[i])) {
            return reader->at[i];
        }
    }
    return 0;
}

static Loaded read_array(Json *json) {
    uint8_t first = first_byte_inside(json->reader);
    if (first != 0 && !strchr("[]{", first)) {
        /* Most likely a log, whose lines start with a rank or a date in brackets. */
        refuse(REFUSAL_UNRELATED, "not a memory snapshot: it is no list of \"segments\"");
    }
    if (first == '[') {
        profile_timeline_read(json);
    } else if (first == '{' && reader_sees(json->reader, "\"ph\"", SNIFF_DISTANCE)) {
        chrome_trace_finish(chrome_trace_read(json), 0);
    } else {
        schema_read_snapshot(json->store, json_read_value(json, SEGMENT_LEVELS));
    }
    return (Loaded){.snapshot = json->store->snapshot};
}

Loaded json_document_read(Store *store, Reader *reader, bool plain) {
    Json *json = json_new(store, reader, plain);
    store->snapshot->format = "json";
    Loaded loaded = json_peek(json) == '{' ? read_object(json) : read_array(json);
    json_expect_end(json);
    return loaded;
}
