#include "load/schema/schema.h"

#include "load/schema/recorder_key.h"
#include "load/schema/records.h"
#include "load/schema/settings.h"
#include "load/schema/traces.h"

#include <stdio.h>

/* Strings are shared in a file, but each of its snapshots needs a copy. */
enum { STRING_BYTES_PER_REPEAT = 256 };

/* What `snapviz record` added refers to events, so it is read last. */
typedef struct {
    Snapshot *snapshot;
    Value added;
} Addition;

struct Schema {
    Store *store;
    Records records;
    Traces traces;
    VEC(Addition) additions;

    Snapshot *snapshot;
    const char *trace_place;
    bool any_segment;
    bool any_segment_type;
    bool any_block_address;
};

typedef struct {
    char text[96];
} Place;

Schema *schema_new(Store *store) {
    Schema *schema = NEW(store->arena, Schema);
    schema->store = store;
    schema->records = records_new(store);
    schema->traces = traces_new(store);
    return schema;
}

static const char *key_name(const Schema *schema, Word key) {
    return interned_bytes(&schema->store->strings, key);
}

static Place item_place(const char *list, size_t index) {
    Place place;
    snprintf(place.text, sizeof place.text, "%.64s[%zu]", list, index);
    return place;
}

static ListWalk walk_list_at(const Schema *schema, Value list, const char *place) {
    if (!is_list(list) && list.kind != VALUE_NONE) {
        fail(STATUS_BAD_INPUT, "%s is not a list of the kind that PyTorch writes there", place);
    }
    return list_walk(schema->store, list);
}

/* Reads the fields of item `index` of the list at `place`. */
static void open_record(Schema *schema, Fields *fields, Value item, const char *place,
                        size_t index) {
    if (!is_dict(item)) {
        fail(STATUS_BAD_INPUT, "%s is not a dict of the kind that PyTorch writes there",
             item_place(place, index).text);
    }
    store_spend(schema->store, 1, place);
    fields_of(fields, schema->store, item);
}

static void check_record(const Schema *schema, const Fields *fields, const char *place,
                         size_t index) {
    if (fields->problem) {
        fail(STATUS_BAD_INPUT, "%s.%s %s", item_place(place, index).text,
             key_name(schema, fields->bad_key), fields->problem);
    }
}

static void place_blocks(Schema *schema, Device *device, const Segment *segment, Value list,
                         const char *place) {
    ListWalk walk = walk_list_at(schema, list, place);
    uint64_t next_address = segment->address;
    Value item;
    for (size_t index = 0; list_next(&walk, &item); index++) {
        Fields fields;
        open_record(schema, &fields, item, place, index);
        BlockRecord record = read_block(&schema->records, &fields, segment);
        check_record(schema, &fields, place, index);
        if (!record.has_address) {
            record.block.address = next_address;
        }
        schema->any_block_address |= record.has_address;
        device->blocks_do_not_tile |= record.block.address != next_address;
        next_address = record.block.address + (uint64_t)record.block.size;
        if (!record.inactive) {
            VEC_PUSH(schema->snapshot->arena, &device->blocks, record.block);
        }
    }
    device->blocks_do_not_tile |= next_address != segment_end(segment);
}

static void place_segments(Schema *schema, Value list, Word key) {
    const char *name = key_name(schema, key);
    ListWalk walk = walk_list_at(schema, list, name);
    Value item;
    for (size_t index = 0; list_next(&walk, &item); index++) {
        Fields fields;
        open_record(schema, &fields, item, name, index);
        SegmentRecord record = read_segment(&schema->records, &fields);
        check_record(schema, &fields, name, index);
        int64_t number = key == KEY_HOST_SEGMENTS ? HOST_DEVICE : record.device;
        Device *device = snapshot_device(schema->snapshot, number);
        VEC_PUSH(schema->snapshot->arena, &device->segments, record.segment);
        schema->any_segment = true;
        schema->any_segment_type |= record.has_type;
        Place place;
        snprintf(place.text, sizeof place.text, "%s[%zu].blocks", name, index);
        place_blocks(schema, device, &record.segment, fields.values[KEY_BLOCKS], place.text);
    }
}

static EventKind read_kind(void *context, Value item, size_t index) {
    Schema *schema = context;
    Fields fields;
    open_record(schema, &fields, item, schema->trace_place, index);
    EventKind kind = read_event(&schema->records, &fields, item);
    check_record(schema, &fields, schema->trace_place, index);
    return kind;
}

static void place_trace(Schema *schema, Value list, int64_t number, const char *place) {
    ListWalk walk = walk_list_at(schema, list, place);
    schema->trace_place = place;
    size_t count = 0;
    Value run;
    while (list_next_run(&walk, &run)) {
        if (run.kind != VALUE_ENTRIES) {
            read_kind(schema, run, count); /* fails, and says why */
        }
        store_spend(schema->store, run.count, place);
        count += run.count;
    }
    if (count > 0) {
        Items runs = store_items(schema->store, list);
        Trace trace = traces_add(&schema->traces, schema->snapshot->arena, runs, read_kind, schema);
        snapshot_device(schema->snapshot, number)->events = trace;
    }
}

static void place_device_traces(Schema *schema, const Fields *root) {
    Word key = has_field(root, KEY_DEVICE_TRACES) ? KEY_DEVICE_TRACES : KEY_TRACES;
    const char *name = key_name(schema, key);
    Value list = field_value(root, key);
    if (key == KEY_TRACES && !is_list(list_first(schema->store, list))) {
        place_trace(schema, list, 0, name);
        return;
    }
    ListWalk walk = walk_list_at(schema, list, name);
    Value trace;
    for (size_t number = 0; list_next(&walk, &trace); number++) {
        if (number == MAX_DEVICES) {
            fail(STATUS_BAD_INPUT, "%s passes the limit of 4,096 devices", name);
        }
        store_spend(schema->store, 1, name);
        place_trace(schema, trace, (int64_t)number, item_place(name, number).text);
    }
}

static void place_annotations(Schema *schema, Value list) {
    const char *name = key_name(schema, KEY_EXTERNAL_ANNOTATIONS);
    ListWalk walk = walk_list_at(schema, list, name);
    Value item;
    for (size_t index = 0; list_next(&walk, &item); index++) {
        Fields fields;
        open_record(schema, &fields, item, name, index);
        Annotation annotation = read_annotation(&schema->records, &fields);
        check_record(schema, &fields, name, index);
        VEC_PUSH(schema->snapshot->arena, &schema->snapshot->annotations, annotation);
    }
}

/* The allocator has always named each segment's pool; the profiler's made-up segments have none. */
static bool is_made_from_profile(const Schema *schema, const Fields *root) {
    if (schema->any_segment_type || has_field(root, KEY_ALLOCATOR_SETTINGS)) {
        return false;
    }
    bool has_made_up_segments =
        schema->any_segment && !schema->any_block_address && has_field(root, KEY_DEVICE_TRACES);
    return schema->records.has_categories || has_made_up_segments;
}

static void place_root(Schema *schema, Value root) {
    Store *store = schema->store;
    Snapshot *snapshot = schema->snapshot;
    Fields fields;
    fields_of(&fields, store, root);
    if (!has_field(&fields, KEY_SEGMENTS)) {
        fail(STATUS_BAD_INPUT, "the snapshot has \"device_traces\" but no \"segments\"");
    }
    place_segments(schema, fields.values[KEY_SEGMENTS], KEY_SEGMENTS);
    place_segments(schema, field_value(&fields, KEY_HOST_SEGMENTS), KEY_HOST_SEGMENTS);
    place_device_traces(schema, &fields);
    place_trace(schema, field_value(&fields, KEY_HOST_TRACES), HOST_DEVICE, "host_traces");
    place_annotations(schema, field_value(&fields, KEY_EXTERNAL_ANNOTATIONS));
    VEC_PUSH(store->arena, &schema->additions,
             (Addition){snapshot, field_value(&fields, KEY_SNAPVIZ)});

    Value settings = field_value(&fields, KEY_ALLOCATOR_SETTINGS);
    snapshot->settings = settings_list(snapshot->arena, store, settings);
    snapshot->rules = settings_rules(snapshot->arena, store, settings);
    if (is_made_from_profile(schema, &fields)) {
        snapshot->origin = ORIGIN_PROFILE_SNAPSHOT;
    }
}

void schema_read_snapshot(Schema *schema, Value root, Snapshot *snapshot) {
    schema->snapshot = snapshot;
    schema->any_segment = false;
    schema->any_segment_type = false;
    schema->any_block_address = false;
    records_begin(&schema->records, &snapshot->symbols);
    if (is_list(root)) {
        place_segments(schema, root, KEY_SEGMENTS);
    } else {
        place_root(schema, root);
    }
    store_spend(schema->store, snapshot->symbols.strings.stored_size / STRING_BYTES_PER_REPEAT,
                "the snapshot");
}

void schema_finish(Schema *schema) {
    traces_finish(&schema->traces);
    for (size_t i = 0; i < schema->additions.count; i++) {
        const Addition *addition = &schema->additions.items[i];
        recorder_key_read(schema->store, addition->added, addition->snapshot);
    }
}
