#include "load/profiler/chrome_trace.h"

#include "base/key_ids.h"
#include "base/ranking.h"
#include "base/text.h"
#include "load/json/json_record.h"
#include "load/schema/profiler_frame.h"

enum { DEVICE_TYPE_CPU = 0, DEEPEST_STACK = 256 };

/* An operator, Python call or annotation on one thread. */
typedef struct {
    uint32_t thread;
    FrameId frame;
    int64_t start_ns;
    int64_t end_ns;
    size_t position;
} Call;

typedef struct {
    uint32_t thread;
    int64_t time_ns;
    int64_t device;
    Event event;
    LoggedTotals logged;
} MemoryEvent;

struct ChromeTrace {
    Json *json;
    Snapshot *snapshot;
    size_t position;
    KeyIds threads;
    VEC(Call) calls;
    VEC(MemoryEvent) events;
};

static const cJSON *member(const cJSON *object, const char *key) {
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
}

static const char *text_member(const cJSON *object, const char *key) {
    const char *text = cJSON_GetStringValue(member(object, key));
    return text ? text : "";
}

static _Noreturn void fail_field(const ChromeTrace *trace, const char *key) {
    fail(STATUS_BAD_INPUT, "traceEvents[%zu]: \"%s\" is missing, or not a number in range",
         trace->position, key);
}

/* UNKNOWN when the key is absent. */
static int64_t size_member(const ChromeTrace *trace, const cJSON *object, const char *key) {
    Value value = json_leaf(trace->json, member(object, key));
    if (value.kind == VALUE_NONE) {
        return UNKNOWN;
    }
    if (value.kind != VALUE_INT || value.bits < -MAX_SIZE || value.bits > MAX_SIZE) {
        fail_field(trace, key);
    }
    return value.bits;
}

static int64_t total_member(const ChromeTrace *trace, const cJSON *object, const char *key) {
    int64_t total = size_member(trace, object, key);
    return total < 0 ? UNKNOWN : total;
}

/* Times are microseconds, whole or fractional. UNKNOWN when unusable. */
static int64_t nanoseconds_member(const ChromeTrace *trace, const cJSON *object, const char *key) {
    Value value = json_leaf(trace->json, member(object, key));
    bool is_number = value.kind == VALUE_INT || value.kind == VALUE_FLOAT;
    if (!is_number || !(fabs(value_number(value)) < 4e15)) {
        return UNKNOWN;
    }
    return value.kind == VALUE_INT ? value.bits * 1000 : llround(value_number(value) * 1000);
}

/* Old traces spell the same id as a number in one event and as a string in the next. */
static uint32_t id_member(const ChromeTrace *trace, const cJSON *object, const char *key) {
    const char *text = text_member(object, key);
    uint32_t id = *text ? 0 : (uint32_t)json_leaf(trace->json, member(object, key)).bits;
    for (; *text; text++) {
        id = id * 10 + (uint32_t)(*text - '0');
    }
    return id;
}

static uint32_t thread_of(ChromeTrace *trace, const cJSON *event) {
    return key_id(&trace->threads,
                  pair_key(id_member(trace, event, "pid"), id_member(trace, event, "tid")));
}

static void add_memory_event(ChromeTrace *trace, const cJSON *source, bool is_oom) {
    trace->json->store->is_recording = true;
    const cJSON *args = member(source, "args");
    int64_t bytes = size_member(trace, args, "Bytes");
    MemoryEvent memory = {
        .thread = thread_of(trace, source),
        .time_ns = nanoseconds_member(trace, source, "ts"),
        .device = max_i64(size_member(trace, args, "Device Id"), 0),
        .event = {.size = bytes == UNKNOWN || bytes >= 0 ? bytes : -bytes},
        .logged = {total_member(trace, args, "Total Allocated"),
                   total_member(trace, args, "Total Reserved")},
    };
    if (bytes == UNKNOWN || memory.time_ns == UNKNOWN || trace->events.count >= MAX_EVENTS) {
        fail_field(trace, bytes == UNKNOWN ? "Bytes" : "ts");
    }
    if (size_member(trace, args, "Device Type") == DEVICE_TYPE_CPU) {
        memory.device = HOST_DEVICE;
        memory.logged.reserved = UNKNOWN; /* always logged as 0 */
    }
    Value address = json_leaf(trace->json, member(args, "Addr"));
    if (is_oom) {
        memory.event.action = ACTION_OOM;
        memory.event.device_free = UNKNOWN;
    } else {
        memory.event.action = bytes < 0 ? ACTION_FREE : ACTION_ALLOC;
        bool has_address = address.kind == VALUE_INT || address.kind == VALUE_UNSIGNED;
        memory.event.address = has_address ? (uint64_t)address.bits : 0;
    }
    VEC_PUSH(trace->json->arena, &trace->events, memory);
}

static void add_annotation(ChromeTrace *trace, const Call *call, const char *name) {
    Snapshot *snapshot = trace->snapshot;
    StringId id = symbols_add_string(&snapshot->symbols, name, strlen(name));
    VEC_PUSH(snapshot->arena, &snapshot->annotations,
             (Annotation){call->start_ns / 1000, id, ANY_DEVICE, true});
    VEC_PUSH(snapshot->arena, &snapshot->annotations,
             (Annotation){call->end_ns / 1000, id, ANY_DEVICE, false});
}

static void add_call(ChromeTrace *trace, const cJSON *source, const char *name) {
    const char *kind = text_member(source, "cat");
    bool is_annotation = text_equal(kind, "user_annotation");
    bool is_operator = text_equal(kind, "cpu_op") || text_equal(kind, "Operator");
    int64_t start_ns = nanoseconds_member(trace, source, "ts");
    int64_t duration_ns = nanoseconds_member(trace, source, "dur");
    if (!(is_annotation || is_operator || text_equal(kind, "python_function")) ||
        start_ns == UNKNOWN || duration_ns < 0 || starts_with(name, "<built-in ")) {
        return;
    }
    Symbols *symbols = &trace->snapshot->symbols;
    Call call = {
        .thread = thread_of(trace, source),
        .frame = symbols_add_frame(symbols, profiler_frame(symbols, name)),
        .start_ns = start_ns,
        .end_ns = start_ns + duration_ns,
        .position = trace->position,
    };
    VEC_PUSH(trace->json->arena, &trace->calls, call);
    /* Old traces file annotations under operators. */
    if (is_annotation || (is_operator && strchr(name, '#'))) {
        add_annotation(trace, &call, name);
    }
}

ChromeTrace *chrome_trace_read(Json *json, Snapshot *snapshot) {
    ChromeTrace *trace = NEW(json->arena, ChromeTrace);
    trace->json = json;
    trace->snapshot = snapshot;
    trace->threads.arena = json->arena;
    json_enter(json, '[');
    for (; json_next(json, ']'); trace->position++) {
        const cJSON *event = json_record(json, NULL);
        const char *name = text_member(event, "name");
        bool is_oom = text_equal(name, "[OutOfMemory]");
        if (is_oom || text_equal(name, "[memory]")) {
            add_memory_event(trace, event, is_oom);
        } else if (text_equal(text_member(event, "ph"), "X")) {
            add_call(trace, event, name);
        }
    }
    return trace;
}

/* By start, and a caller before its callees. */
static int call_order(const void *left, const void *right) {
    const Call *a = left;
    const Call *b = right;
    if (a->start_ns != b->start_ns) {
        return ORDER(a->start_ns, b->start_ns);
    }
    return a->end_ns != b->end_ns ? ORDER(b->end_ns, a->end_ns) : ORDER(a->position, b->position);
}

static void close_calls_before(const ChromeTrace *trace, IndexVec *open, int64_t time_ns) {
    while (open->count > 0 && trace->calls.items[VEC_LAST(open)].end_ns < time_ns) {
        open->count--;
    }
}

static StackId stack_at(const ChromeTrace *trace, IndexVec *open, int64_t time_ns) {
    close_calls_before(trace, open, time_ns);
    FrameId frames[DEEPEST_STACK];
    size_t depth = min_size(open->count, DEEPEST_STACK);
    for (size_t i = 0; i < depth; i++) {
        frames[i] = trace->calls.items[open->items[open->count - 1 - i]].frame;
    }
    return symbols_add_stack(&trace->snapshot->symbols, frames, depth);
}

static KeyedVec events_by_time(const ChromeTrace *trace) {
    KeyedVec order = {0};
    for (uint32_t i = 0; i < trace->events.count; i++) {
        uint64_t key = (uint64_t)trace->events.items[i].time_ns + ((uint64_t)1 << 63);
        VEC_PUSH(trace->json->arena, &order, (Keyed){key, i});
    }
    keyed_sort(trace->json->arena, &order);
    return order;
}

void chrome_trace_finish(ChromeTrace *trace, int64_t base_time_ns) {
    Snapshot *snapshot = trace->snapshot;
    Arena *arena = trace->json->arena;
    snapshot->origin = ORIGIN_CHROME_TRACE;
    snapshot->format = "chrome trace";
    for (size_t i = 0; i < snapshot->annotations.count; i++) {
        snapshot->annotations.items[i].time_us += base_time_ns / 1000;
    }
    VEC_SORT(&trace->calls, call_order);
    IndexVec *open_calls = NEW_ARRAY(arena, IndexVec, trace->threads.keys.count);
    KeyedVec order = events_by_time(trace);
    EventVec *events = NEW_ARRAY(arena, EventVec, MAX_DEVICES - HOST_DEVICE); /* from the host up */
    uint32_t next_call = 0;
    for (size_t i = 0; i < order.count; i++) {
        MemoryEvent memory = trace->events.items[order.items[i].index];
        for (; next_call < trace->calls.count; next_call++) {
            const Call *call = &trace->calls.items[next_call];
            if (call->start_ns > memory.time_ns) {
                break;
            }
            close_calls_before(trace, &open_calls[call->thread], call->start_ns + 1);
            VEC_PUSH(arena, &open_calls[call->thread], next_call);
        }
        memory.event.stack = stack_at(trace, &open_calls[memory.thread], memory.time_ns);
        memory.event.time_us = memory.time_ns / 1000 + base_time_ns / 1000;
        Device *device = snapshot_device(snapshot, memory.device);
        VEC_PUSH(arena, &events[device->number - HOST_DEVICE], memory.event);
        VEC_PUSH(snapshot->arena, &device->logged, memory.logged);
    }
    for (size_t i = 0; i < snapshot->devices.count; i++) {
        Device *device = &snapshot->devices.items[i];
        device->events = trace_new(snapshot->arena, &events[device->number - HOST_DEVICE]);
    }
}
