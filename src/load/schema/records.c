#include "load/schema/records.h"

#include "load/schema/fields.h"
#include "load/schema/profiler_frame.h"

enum { LONGEST_JOINED_TEXT = 8192 };

static void join_text(Store *store, Value part, const char *separator) {
    const char *text = store_text(store, part);
    if (text && *text && store->text.count < LONGEST_JOINED_TEXT) {
        if (store->text.count > 0 && VEC_LAST(&store->text) != '\n') {
            chars_append(store->arena, &store->text, separator, strlen(separator));
        }
        chars_append(store->arena, &store->text, text, strlen(text));
    }
}

static StringId joined_text(Store *store) {
    return (StringId)store_string(store, store->text.items, store->text.count).bits;
}

static StringId read_fx_node(Store *store, const Fields *fields) {
    store->text.count = 0;
    join_text(store, field_value(fields, KEY_FX_NODE_NAME), " ");
    join_text(store, field_value(fields, KEY_FX_NODE_OP), " = ");
    join_text(store, field_value(fields, KEY_FX_NODE_TARGET), " ");
    join_text(store, field_value(fields, KEY_FX_ORIGINAL_TRACE), "\n");
    return store->text.count > 0 ? joined_text(store) : WORD_EMPTY;
}

static Value read_frame(Store *store, Fields *fields) {
    int64_t line = field_bits(fields, KEY_LINE, 0);
    Frame frame = {
        .file = field_string(fields, KEY_FILENAME),
        .function = field_string(fields, KEY_NAME),
        .fx_node = read_fx_node(store, fields),
        .line = line > 0 && line <= INT32_MAX ? (uint32_t)line : 0,
    };
    Symbols *symbols = &store->snapshot->symbols;
    if (frame.file == WORD_NONE && frame.line == 0) {
        frame = profiler_frame(symbols, string_of(symbols, frame.function));
    }
    return make_value(VALUE_FRAME, symbols_add_frame(symbols, frame));
}

static StackId read_stack(const Store *store, Fields *fields) {
    Value frames = field_value(fields, KEY_FRAMES);
    if (frames.kind == VALUE_STACK) {
        return (StackId)frames.bits;
    }
    bool is_empty = frames.kind == VALUE_LIST && store_items(store, frames).count == 0;
    if (!is_empty && frames.kind != VALUE_NONE) {
        note_problem(fields, KEY_FRAMES, "is not a list of {filename, line, name}");
    }
    return 0;
}

static PoolId read_pool(const Store *store, Fields *fields, Word key) {
    if (!has_field(fields, key)) {
        return (PoolId){0};
    }
    Items pair = store_items(store, fields->values[key]);
    if (pair.count != 2 || pair.items[0].kind != VALUE_INT || pair.items[1].kind != VALUE_INT) {
        note_problem(fields, key, "is not a pair of integers");
        return (PoolId){0};
    }
    return (PoolId){pair.items[0].bits, pair.items[1].bits};
}

static StringId read_forward_frames(Store *store, Value list) {
    Items lines = store_items(store, list);
    store->text.count = 0;
    for (size_t i = 0; i < min_size(lines.count, LONGEST_JOINED_TEXT); i++) {
        join_text(store, lines.items[i], "\n");
    }
    return joined_text(store);
}

static Category read_category(Store *store, Fields *fields) {
    store->has_categories = true;
    StringId name = field_string(fields, KEY_CATEGORY);
    Category category = category_named(string_of(&store->snapshot->symbols, name));
    return category == CATEGORY_COUNT ? CATEGORY_UNKNOWN : category;
}

static ContextId read_context(Store *store, Fields *fields, StringId unknown_action) {
    Context context = {
        .stream = field_bits(fields, KEY_STREAM, 0),
        .pool = read_pool(store, fields, KEY_POOL_ID),
        .compile_context = field_string(fields, KEY_COMPILE_CONTEXT),
        .unknown_action = unknown_action,
        .category = CATEGORY_UNKNOWN,
    };
    if (context.compile_context == WORD_NOT_APPLICABLE) {
        context.compile_context = WORD_EMPTY;
    }
    if (has_field(fields, KEY_USER_METADATA)) {
        context.metadata = store_describe(store, fields->values[KEY_USER_METADATA]);
    }
    if (has_field(fields, KEY_FORWARD_FRAMES)) {
        context.forward_frames = read_forward_frames(store, fields->values[KEY_FORWARD_FRAMES]);
    }
    if (has_field(fields, KEY_CATEGORY)) {
        context.category = read_category(store, fields);
    }
    return store_context(store, &context);
}

static uint64_t read_address(Fields *fields, Word key, int64_t size) {
    uint64_t address = (uint64_t)field_bits(fields, key, 0);
    if (address > UINT64_MAX - (uint64_t)size) {
        note_problem(fields, key, "plus the size overflows 64 bits");
    }
    return address;
}

static Action action_of(StringId name) {
    StringId position = name - WORD_FIRST_ACTION;
    return position < ACTION_UNKNOWN ? (Action)position : ACTION_UNKNOWN;
}

static Value read_event(Store *store, Fields *fields) {
    require_field(fields, KEY_ACTION);
    StringId name = field_string(fields, KEY_ACTION);
    Action action = action_of(name);
    bool is_future_action = action == ACTION_UNKNOWN && !fields->problem;
    Event event = {
        .action = action,
        .size = field_size(fields, KEY_SIZE, 0),
        .time_us = field_time(fields, KEY_TIME_US),
        .stack = read_stack(store, fields),
        .context = read_context(store, fields, is_future_action ? name : WORD_EMPTY),
    };
    if (action == ACTION_OOM) {
        event.device_free = field_size(fields, KEY_DEVICE_FREE, UNKNOWN);
    } else {
        event.address = read_address(fields, KEY_ADDR, event.size);
    }
    if (is_future_action) {
        /* Its fields may mean anything. But with no others of ours, the dict is the user's. */
        fields->problem =
            fields->present == KEY_BIT(KEY_ACTION) ? "is all that the entry has" : NULL;
        fields->bad_key = KEY_ACTION;
    } else if (action != ACTION_SNAPSHOT && action != ACTION_ANNOTATE) {
        require_field(fields, KEY_SIZE);
        require_field(fields, action == ACTION_OOM ? KEY_SIZE : KEY_ADDR);
    }
    VEC_PUSH(store->snapshot->arena, &store->events, event);
    return make_value(VALUE_EVENTS, (int64_t)store->events.count - 1);
}

/* Up to PyTorch 2.0, the owner of a live block is the first item of its `history`. */
static void read_owner(const Store *store, Fields *fields, Block *block) {
    Items history = store_items(store, field_value(fields, KEY_HISTORY));
    if (history.count == 0 || history.items[0].kind != VALUE_DICT) {
        return;
    }
    Fields owner;
    fields_gather(&owner, store_items(store, history.items[0]));
    block->stack = read_stack(store, &owner);
    if (!has_field(fields, KEY_REQUESTED_SIZE)) {
        block->requested = field_size(&owner, KEY_REAL_SIZE, UNKNOWN);
    }
    if (owner.problem) {
        note_problem(fields, owner.bad_key, owner.problem);
    }
}

static Value read_block(Store *store, Fields *fields) {
    require_field(fields, KEY_SIZE);
    require_field(fields, KEY_STATE);
    StringId state = field_string(fields, KEY_STATE);
    if (state < WORD_ACTIVE_ALLOCATED || state > WORD_INACTIVE) {
        note_problem(fields, KEY_STATE, "is not a block state");
    }
    BlockRecord record = {
        .has_address = has_field(fields, KEY_ADDRESS),
        .inactive = state == WORD_INACTIVE,
    };
    Block *block = &record.block;
    block->size = field_size(fields, KEY_SIZE, 0);
    block->address = read_address(fields, KEY_ADDRESS, block->size);
    /* On an inactive block the other fields are stale. */
    if (!record.inactive) {
        block->pending = state != WORD_ACTIVE_ALLOCATED;
        block->requested = field_size(fields, KEY_REQUESTED_SIZE, UNKNOWN);
        block->stack = read_stack(store, fields);
        block->context = read_context(store, fields, WORD_EMPTY);
        read_owner(store, fields, block);
    }
    VEC_PUSH(store->arena, &store->blocks, record);
    return make_value(VALUE_BLOCKS, (int64_t)store->blocks.count - 1);
}

static Value read_segment(Store *store, Fields *fields) {
    require_field(fields, KEY_TOTAL_SIZE);
    require_field(fields, KEY_ADDRESS);
    require_field(fields, KEY_BLOCKS);
    SegmentRecord record = {
        .device = field_bits(fields, KEY_DEVICE, 0),
        .blocks = field_value(fields, KEY_BLOCKS),
        .has_type = has_field(fields, KEY_SEGMENT_TYPE),
    };
    Segment *segment = &record.segment;
    segment->size = field_size(fields, KEY_TOTAL_SIZE, 0);
    segment->address = read_address(fields, KEY_ADDRESS, segment->size);
    segment->stream = field_bits(fields, KEY_STREAM, 0);
    segment->pool = read_pool(store, fields, KEY_SEGMENT_POOL_ID);
    segment->small = field_string(fields, KEY_SEGMENT_TYPE) == WORD_SMALL;
    segment->expandable = field_value(fields, KEY_IS_EXPANDABLE).bits == 1;
    VEC_PUSH(store->arena, &store->segments, record);
    return make_value(VALUE_SEGMENTS, (int64_t)store->segments.count - 1);
}

static Value read_annotation(Store *store, Fields *fields) {
    require_field(fields, KEY_STAGE);
    require_field(fields, KEY_TIME_US);
    int64_t device = field_bits(fields, KEY_DEVICE, ANY_DEVICE);
    Annotation annotation = {
        .time_us = field_time(fields, KEY_TIME_US),
        .name = field_string(fields, KEY_NAME),
        .device = (int)clamp_i64(device, ANY_DEVICE, MAX_DEVICES),
        .is_start = field_string(fields, KEY_STAGE) == WORD_START,
    };
    VEC_PUSH(store->arena, &store->annotations, annotation);
    return make_value(VALUE_ANNOTATIONS, (int64_t)store->annotations.count - 1);
}

static Value read_record(Store *store, Fields *fields, ValueKind kind) {
    switch (kind) {
    case VALUE_EVENTS:
        return read_event(store, fields);
    case VALUE_BLOCKS:
        return read_block(store, fields);
    case VALUE_SEGMENTS:
        return read_segment(store, fields);
    case VALUE_ANNOTATIONS:
        return read_annotation(store, fields);
    default:
        return read_frame(store, fields);
    }
}

static ValueKind likely_kind(const Fields *fields) {
    if (has_field(fields, KEY_SEGMENTS)) {
        return VALUE_DICT; /* the root, whatever keys a user has added to it */
    }
    if (has_field(fields, KEY_ACTION)) {
        return VALUE_EVENTS;
    }
    if (has_field(fields, KEY_TOTAL_SIZE)) {
        return VALUE_SEGMENTS;
    }
    if (has_field(fields, KEY_STATE)) {
        return VALUE_BLOCKS;
    }
    if (has_field(fields, KEY_STAGE)) {
        return VALUE_ANNOTATIONS;
    }
    int frame_keys =
        has_field(fields, KEY_FILENAME) + has_field(fields, KEY_NAME) + has_field(fields, KEY_LINE);
    return frame_keys >= 2 ? VALUE_FRAME : VALUE_DICT;
}

bool record_from_pairs(Store *store, Items pairs, Value *record) {
    Fields fields;
    fields_gather(&fields, pairs);
    ValueKind kind = likely_kind(&fields);
    if (kind == VALUE_DICT) {
        return false;
    }
    *record = read_record(store, &fields, kind);
    return !fields.problem;
}

Value record_or_dict(Store *store, Items pairs) {
    Value record;
    return record_from_pairs(store, pairs, &record) ? record : store_plain_dict(store, pairs);
}

void fail_bad_record(Store *store, Value value, ValueKind wanted, const char *place) {
    if (value.kind == VALUE_DICT) {
        Fields fields;
        fields_gather(&fields, store_items(store, value));
        read_record(store, &fields, wanted);
        if (fields.problem) {
            fail(STATUS_BAD_INPUT, "%s.%s %s", place,
                 string_of(&store->snapshot->symbols, fields.bad_key), fields.problem);
        }
    }
    fail(STATUS_BAD_INPUT, "%s is not a dict of the kind that PyTorch writes there", place);
}
