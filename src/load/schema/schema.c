#include "load/schema/schema.h"

#include "load/schema/fields.h"
#include "load/schema/recorder_key.h"
#include "load/schema/records.h"
#include "load/schema/settings.h"

#include <stdio.h>

typedef struct {
    Store *store;
    Snapshot *snapshot;
    /* A pickle can name one list many times. Each record placed costs a unit of this. */
    int64_t allowance;
    bool any_segment_type;
    bool any_block_address;
} Schema;

typedef struct {
    char text[96];
} Place;

static Place item_place(const char *list, size_t index) {
    Place place;
    snprintf(place.text, sizeof place.text, "%.64s[%zu]", list, index);
    return place;
}

static Items list_items(const Schema *schema, Value list, const char *place) {
    if (list.kind != VALUE_LIST && list.kind != VALUE_NONE) {
        fail(STATUS_BAD_INPUT, "%s is not a list of the kind that PyTorch writes there", place);
    }
    return store_items(schema->store, list);
}

/* The items of a list that must hold only records of one kind. */
static Items record_runs(Schema *schema, Value list, ValueKind kind, const char *place) {
    Items runs = list_items(schema, list, place);
    size_t count = 0;
    for (size_t i = 0; i < runs.count; i++) {
        if (runs.items[i].kind != kind) {
            fail_bad_record(schema->store, runs.items[i], kind, item_place(place, count).text);
        }
        count += runs.items[i].count;
    }
    if (count > MAX_EVENTS) {
        fail(STATUS_BAD_INPUT, "%s passes the limit of 2^31 records", place);
    }
    schema->allowance -= (int64_t)count;
    if (schema->allowance < 0) {
        fail(STATUS_BAD_INPUT,
             "%s passes the limit on repeats: the pickle's memo multiplies its records far "
             "beyond the size of the file",
             place);
    }
    return runs;
}

/* A block has no stream or pool of its own in the file. */
static ContextId context_in_segment(Schema *schema, ContextId id, const Segment *segment) {
    Context context = *context_of(&schema->snapshot->symbols, id);
    context.stream = segment->stream;
    context.pool = segment->pool;
    return store_context(schema->store, &context);
}

static void place_blocks(Schema *schema, Device *device, const SegmentRecord *owner,
                         const char *place) {
    const Segment *segment = &owner->segment;
    Items runs = record_runs(schema, owner->blocks, VALUE_BLOCKS, place);
    uint64_t next_address = segment->address;
    for (size_t run = 0; run < runs.count; run++) {
        for (uint32_t i = 0; i < runs.items[run].count; i++) {
            BlockRecord record = schema->store->blocks.items[runs.items[run].bits + i];
            if (!record.has_address) {
                record.block.address = next_address;
            }
            schema->any_block_address |= record.has_address;
            device->blocks_do_not_tile |= record.block.address != next_address;
            next_address = record.block.address + (uint64_t)record.block.size;
            if (next_address < record.block.address) {
                fail(STATUS_BAD_INPUT, "%s overflow 64-bit addresses", place);
            }
            if (!record.inactive) {
                record.block.context = context_in_segment(schema, record.block.context, segment);
                VEC_PUSH(schema->snapshot->arena, &device->blocks, record.block);
            }
        }
    }
    device->blocks_do_not_tile |= next_address != segment_end(segment);
}

static void place_segments(Schema *schema, Value list, Word key) {
    const char *name = string_of(&schema->snapshot->symbols, key);
    Items runs = record_runs(schema, list, VALUE_SEGMENTS, name);
    size_t index = 0;
    for (size_t run = 0; run < runs.count; run++) {
        for (uint32_t i = 0; i < runs.items[run].count; i++, index++) {
            SegmentRecord record = schema->store->segments.items[runs.items[run].bits + i];
            int64_t number = key == KEY_HOST_SEGMENTS ? HOST_DEVICE : record.device;
            Device *device = snapshot_device(schema->snapshot, number);
            VEC_PUSH(schema->snapshot->arena, &device->segments, record.segment);
            schema->any_segment_type |= record.has_type;
            Place place;
            snprintf(place.text, sizeof place.text, "%s[%zu].blocks", name, index);
            place_blocks(schema, device, &record, place.text);
        }
    }
}

static void place_trace(Schema *schema, Value list, int64_t number, const char *place) {
    Items runs = record_runs(schema, list, VALUE_EVENTS, place);
    if (runs.count == 0) {
        return;
    }
    EventVec *events = &snapshot_device(schema->snapshot, number)->events;
    Event *pool = schema->store->events.items;
    if (runs.count == 1) {
        /* The usual case: the trace was read in one piece, and can stay where it is. */
        *events = (EventVec){pool + runs.items[0].bits, runs.items[0].count, runs.items[0].count};
        return;
    }
    for (size_t run = 0; run < runs.count; run++) {
        for (uint32_t i = 0; i < runs.items[run].count; i++) {
            VEC_PUSH(schema->snapshot->arena, events, pool[runs.items[run].bits + i]);
        }
    }
}

static void place_device_traces(Schema *schema, const Fields *root) {
    Word key = has_field(root, KEY_DEVICE_TRACES) ? KEY_DEVICE_TRACES : KEY_TRACES;
    const char *name = string_of(&schema->snapshot->symbols, key);
    Value list = field_value(root, key);
    Items traces = list_items(schema, list, name);
    if (key == KEY_TRACES && traces.count > 0 && traces.items[0].kind != VALUE_LIST) {
        place_trace(schema, list, 0, name);
        return;
    }
    if (traces.count > MAX_DEVICES) {
        fail(STATUS_BAD_INPUT, "%s passes the limit of 4,096 devices", name);
    }
    for (size_t i = 0; i < traces.count; i++) {
        place_trace(schema, traces.items[i], (int64_t)i, item_place(name, i).text);
    }
}

static void place_annotations(Schema *schema, Value list) {
    Items runs = record_runs(schema, list, VALUE_ANNOTATIONS, "external_annotations");
    for (size_t run = 0; run < runs.count; run++) {
        for (uint32_t i = 0; i < runs.items[run].count; i++) {
            VEC_PUSH(schema->snapshot->arena, &schema->snapshot->annotations,
                     schema->store->annotations.items[runs.items[run].bits + i]);
        }
    }
}

/* The allocator has always named each segment's pool; the profiler's made-up segments have none. */
static bool is_made_from_profile(const Schema *schema, const Fields *root) {
    if (schema->any_segment_type || has_field(root, KEY_ALLOCATOR_SETTINGS)) {
        return false;
    }
    bool has_made_up_segments = schema->store->segments.count > 0 && !schema->any_block_address &&
                                has_field(root, KEY_DEVICE_TRACES);
    return schema->store->has_categories || has_made_up_segments;
}

static bool is_segment_list(const Store *store, Value root) {
    if (root.kind != VALUE_LIST) {
        return false;
    }
    Items items = store_items(store, root);
    return items.count == 0 || items.items[0].kind == VALUE_SEGMENTS ||
           store_lookup(store, items.items[0], "total_size").kind != VALUE_NONE;
}

void schema_read_snapshot(Store *store, Value root) {
    Schema schema = {store, store->snapshot, .allowance = reader_offset(store->reader)};
    if (is_segment_list(store, root)) {
        place_segments(&schema, root, KEY_SEGMENTS);
        return;
    }
    Fields fields;
    fields_gather(&fields, root.kind == VALUE_DICT ? store_items(store, root) : (Items){0});
    if (!has_field(&fields, KEY_SEGMENTS)) {
        refuse(REFUSAL_UNRELATED,
               "not a memory snapshot: it has no \"segments\" (is it a checkpoint or a "
               "config?); write one with torch.cuda.memory._dump_snapshot()");
    }
    place_segments(&schema, fields.values[KEY_SEGMENTS], KEY_SEGMENTS);
    place_segments(&schema, field_value(&fields, KEY_HOST_SEGMENTS), KEY_HOST_SEGMENTS);
    place_device_traces(&schema, &fields);
    place_trace(&schema, field_value(&fields, KEY_HOST_TRACES), HOST_DEVICE, "host_traces");
    place_annotations(&schema, field_value(&fields, KEY_EXTERNAL_ANNOTATIONS));
    recorder_key_read(store, field_value(&fields, KEY_SNAPVIZ));

    Value settings = field_value(&fields, KEY_ALLOCATOR_SETTINGS);
    schema.snapshot->settings = settings_list(store, settings);
    schema.snapshot->rules = settings_rules(store, settings);
    if (is_made_from_profile(&schema, &fields)) {
        schema.snapshot->origin = ORIGIN_PROFILE_SNAPSHOT;
    }
}
