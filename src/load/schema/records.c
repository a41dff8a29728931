#include "load/schema/records.h"

#include "load/schema/profiler_frame.h"
#include "load/schema/recorder_frames.h"

enum { LONGEST_JOINED_TEXT = 8192 };

/* In the place of a FrameId, for a frame that is left out of its stacks. */
#define LEFT_OUT (NO_INDEX - 1)

/* Newer PyTorch routes some operators through Python, in this folder. Those frames are inside the
 * operator, and would give the backward pass, which has no Python frames, a site of their own. */
static const char operator_router[] = "/torch/_native/";

Records records_new(Store *store) {
    size_t dicts = interner_count(store_table(store, VALUE_DICT));
    return (Records){
        .store = store,
        .frames = id_map_new(store->arena, dicts),
        .markers = NEW_ARRAY(store->arena, uint32_t, dicts),
        .stacks = id_map_new(store->arena, interner_count(store_table(store, VALUE_DICTS))),
        .contexts = id_map_new(store->arena, dicts),
    };
}

void records_begin(Records *records, Symbols *symbols) {
    records->symbols = symbols;
    records->has_categories = false;
    id_map_forget(&records->frames);
    id_map_forget(&records->stacks);
    id_map_forget(&records->contexts);
}

static StringId add_text(Records *records, const char *text) {
    return *text ? symbols_add_string(records->symbols, text, strlen(text)) : 0;
}

static const char *field_text(const Records *records, Fields *fields, Word key) {
    return interned_bytes(&records->store->strings, field_string(fields, key));
}

static void join_text(Store *store, Value part, const char *separator) {
    const char *text = store_text(store, part);
    if (text && *text && store->text.count < LONGEST_JOINED_TEXT) {
        if (store->text.count > 0 && VEC_LAST(&store->text) != '\n') {
            chars_append(store->arena, &store->text, separator, strlen(separator));
        }
        chars_append(store->arena, &store->text, text, strlen(text));
    }
}

static StringId joined_text(Records *records) {
    const CharVec *text = &records->store->text;
    return text->count > 0 ? symbols_add_string(records->symbols, text->items, text->count) : 0;
}

static StringId read_fx_node(Records *records, const Fields *fields) {
    Store *store = records->store;
    store->text.count = 0;
    join_text(store, field_value(fields, KEY_FX_NODE_NAME), " ");
    join_text(store, field_value(fields, KEY_FX_NODE_OP), " = ");
    join_text(store, field_value(fields, KEY_FX_NODE_TARGET), " ");
    join_text(store, field_value(fields, KEY_FX_ORIGINAL_TRACE), "\n");
    return joined_text(records);
}

/* NO_INDEX if the dict is no frame. */
static FrameId read_frame(Records *records, Value dict) {
    Fields fields;
    fields_of(&fields, records->store, dict);
    int key_count = has_field(&fields, KEY_FILENAME) + has_field(&fields, KEY_NAME) +
                    has_field(&fields, KEY_LINE);
    int64_t line = field_bits(&fields, KEY_LINE, 0);
    const char *file = field_text(records, &fields, KEY_FILENAME);
    const char *function = field_text(records, &fields, KEY_NAME);
    if (key_count < 2 || fields.problem) {
        return NO_INDEX;
    }
    FrameMark mark = recorder_frame_mark(file, function);
    if (mark.is_recorders || strstr(file, operator_router)) {
        return LEFT_OUT;
    }
    records->markers[dict.bits] = mark.marker;
    Frame frame = {.line = line > 0 && line <= INT32_MAX ? (uint32_t)line : 0};
    if (field_string(&fields, KEY_FILENAME) == WORD_NONE && frame.line == 0) {
        frame = profiler_frame(records->symbols, function);
    } else {
        frame.file = add_text(records, file);
        frame.function = symbols_add_string(records->symbols, function, mark.name_length);
        frame.fx_node = read_fx_node(records, &fields);
    }
    return symbols_add_frame(records->symbols, frame);
}

static FrameId frame_id(Records *records, Value dict) {
    if (dict.kind != VALUE_DICT) {
        return NO_INDEX;
    }
    FrameId id = id_map_get(&records->frames, (uint32_t)dict.bits);
    return id != NO_INDEX
               ? id
               : id_map_set(&records->frames, (uint32_t)dict.bits, read_frame(records, dict));
}

/* NO_INDEX if the value is no list of frames. */
static StackId read_frames(Records *records, Value list) {
    Store *store = records->store;
    IndexVec *frames = &store->ids;
    frames->count = 0;
    uint32_t marker = 0; /* the innermost */
    Value dict;
    for (ListWalk walk = list_walk(store, list); list_next(&walk, &dict);) {
        store_spend(store, 1, "a stack");
        FrameId frame = frame_id(records, dict);
        if (frame == NO_INDEX) {
            return NO_INDEX;
        }
        if (frame != LEFT_OUT) {
            VEC_PUSH(store->arena, frames, frame);
            marker = marker ? marker : records->markers[dict.bits];
        }
    }
    if (marker != 0) {
        VEC_RESERVE(store->arena, frames, 1);
        return symbols_add_marked_stack(records->symbols, frames->items, frames->count, marker);
    }
    return is_list(list) ? symbols_add_stack(records->symbols, frames->items, frames->count)
                         : NO_INDEX;
}

static StackId read_stack(Records *records, Fields *fields) {
    Value list = field_value(fields, KEY_FRAMES);
    if (list.kind == VALUE_NONE) {
        return 0;
    }
    bool is_compact = list.kind == VALUE_DICTS;
    StackId id = is_compact ? id_map_get(&records->stacks, (uint32_t)list.bits) : NO_INDEX;
    if (id != NO_INDEX) {
        return id;
    }
    id = read_frames(records, list);
    if (id == NO_INDEX) {
        note_problem(fields, KEY_FRAMES, "is not a list of {filename, line, name}");
        return 0;
    }
    return is_compact ? id_map_set(&records->stacks, (uint32_t)list.bits, id) : id;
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

static StringId read_forward_frames(Records *records, Value list) {
    Store *store = records->store;
    Items lines = store_items(store, list);
    store->text.count = 0;
    for (size_t i = 0; i < min_size(lines.count, LONGEST_JOINED_TEXT); i++) {
        join_text(store, lines.items[i], "\n");
    }
    return joined_text(records);
}

static Category read_category(Records *records, Fields *fields) {
    records->has_categories = true;
    Category category = category_named(field_text(records, fields, KEY_CATEGORY));
    return category == CATEGORY_COUNT ? CATEGORY_UNKNOWN : category;
}

static Context read_context(Records *records, Fields *fields) {
    Context context = {
        .stream = field_bits(fields, KEY_STREAM, 0),
        .pool = read_pool(records->store, fields, KEY_POOL_ID),
        .category = CATEGORY_UNKNOWN,
    };
    if (field_string(fields, KEY_COMPILE_CONTEXT) != WORD_NOT_APPLICABLE) {
        context.compile_context =
            add_text(records, field_text(records, fields, KEY_COMPILE_CONTEXT));
    }
    if (has_field(fields, KEY_USER_METADATA)) {
        Value metadata = fields->values[KEY_USER_METADATA];
        context.metadata = add_text(records, store_describe(records->store, metadata));
    }
    if (has_field(fields, KEY_FORWARD_FRAMES)) {
        context.forward_frames = read_forward_frames(records, fields->values[KEY_FORWARD_FRAMES]);
    }
    if (has_field(fields, KEY_CATEGORY)) {
        context.category = read_category(records, fields);
    }
    return context;
}

static Action action_of(uint32_t name) {
    uint32_t position = name - WORD_FIRST_ACTION;
    return position < ACTION_UNKNOWN ? (Action)position : ACTION_UNKNOWN;
}

static ContextId read_event_context(Records *records, Fields *fields, uint32_t form,
                                    Action action) {
    ContextId id = id_map_get(&records->contexts, form);
    if (id != NO_INDEX) {
        return id;
    }
    Context context = read_context(records, fields);
    if (action == ACTION_UNKNOWN) {
        context.unknown_action = add_text(records, field_text(records, fields, KEY_ACTION));
    }
    return id_map_set(&records->contexts, form, symbols_add_context(records->symbols, &context));
}

EventKind read_event(Records *records, Fields *fields, Value dict) {
    require_field(fields, KEY_ACTION);
    Action action = action_of(field_string(fields, KEY_ACTION));
    if (dict.kind != VALUE_ENTRIES) {
        note_problem(fields, KEY_SEGMENTS, "has no place in a trace entry");
        return (EventKind){0};
    }
    uint32_t form = entry_kind(&records->store->entries, (size_t)dict.bits)->form;
    EventKind event = {.action = action, .size = field_size(fields, KEY_SIZE, 0)};
    field_time(fields, KEY_TIME_US);
    event.stack = read_stack(records, fields);
    event.context = read_event_context(records, fields, form, action);
    if (action == ACTION_OOM) {
        field_size(fields, KEY_DEVICE_FREE, UNKNOWN);
    } else {
        field_bits(fields, KEY_ADDR, 0);
    }
    if (action == ACTION_UNKNOWN) {
        /* Its fields may mean anything. But with no others of ours, the dict is the user's. */
        fields->problem =
            fields->present == KEY_BIT(KEY_ACTION) ? "is all that the entry has" : NULL;
        fields->bad_key = KEY_ACTION;
    } else if (action != ACTION_SNAPSHOT && action != ACTION_ANNOTATE) {
        require_field(fields, KEY_SIZE);
        require_field(fields, action == ACTION_OOM ? KEY_SIZE : KEY_ADDR);
    }
    return event;
}

/* Up to PyTorch 2.0, the owner of a live block is the first item of its `history`. */
static void read_owner(Records *records, Fields *fields, Block *block) {
    Value first = list_first(records->store, field_value(fields, KEY_HISTORY));
    if (!is_dict(first)) {
        block->stack = read_stack(records, fields);
        return;
    }
    Fields owner;
    fields_of(&owner, records->store, first);
    block->stack = read_stack(records, &owner);
    if (!has_field(fields, KEY_REQUESTED_SIZE)) {
        block->requested = field_size(&owner, KEY_REAL_SIZE, UNKNOWN);
    }
    if (owner.problem) {
        note_problem(fields, owner.bad_key, owner.problem);
    }
}

BlockRecord read_block(Records *records, Fields *fields, const Segment *segment) {
    require_field(fields, KEY_SIZE);
    require_field(fields, KEY_STATE);
    uint32_t state = field_string(fields, KEY_STATE);
    if (state < WORD_ACTIVE_ALLOCATED || state > WORD_INACTIVE) {
        note_problem(fields, KEY_STATE, "is not a block state");
    }
    BlockRecord record = {
        .has_address = has_field(fields, KEY_ADDRESS),
        .inactive = state == WORD_INACTIVE,
    };
    Block *block = &record.block;
    block->size = field_size(fields, KEY_SIZE, 0);
    block->address = (uint64_t)field_bits(fields, KEY_ADDRESS, 0);
    if (record.inactive) {
        return record; /* its other fields are stale */
    }
    block->pending = state != WORD_ACTIVE_ALLOCATED;
    block->requested = field_size(fields, KEY_REQUESTED_SIZE, UNKNOWN);
    read_owner(records, fields, block);
    /* A block has no stream or pool of its own in the file. */
    Context context = read_context(records, fields);
    context.stream = segment->stream;
    context.pool = segment->pool;
    block->context = symbols_add_context(records->symbols, &context);
    return record;
}

SegmentRecord read_segment(Records *records, Fields *fields) {
    require_field(fields, KEY_TOTAL_SIZE);
    require_field(fields, KEY_ADDRESS);
    require_field(fields, KEY_BLOCKS);
    SegmentRecord record = {
        .device = field_bits(fields, KEY_DEVICE, 0),
        .has_type = has_field(fields, KEY_SEGMENT_TYPE),
    };
    Segment *segment = &record.segment;
    segment->size = field_size(fields, KEY_TOTAL_SIZE, 0);
    segment->address = (uint64_t)field_bits(fields, KEY_ADDRESS, 0);
    segment->stream = field_bits(fields, KEY_STREAM, 0);
    segment->pool = read_pool(records->store, fields, KEY_SEGMENT_POOL_ID);
    segment->small = field_string(fields, KEY_SEGMENT_TYPE) == WORD_SMALL;
    segment->expandable = field_value(fields, KEY_IS_EXPANDABLE).bits == 1;
    return record;
}

Annotation read_annotation(Records *records, Fields *fields) {
    require_field(fields, KEY_STAGE);
    require_field(fields, KEY_TIME_US);
    int64_t device = field_bits(fields, KEY_DEVICE, ANY_DEVICE);
    return (Annotation){
        .time_us = field_time(fields, KEY_TIME_US),
        .name = add_text(records, field_text(records, fields, KEY_NAME)),
        .device = (int)clamp_i64(device, ANY_DEVICE, MAX_DEVICES),
        .is_start = field_string(fields, KEY_STAGE) == WORD_START,
    };
}
