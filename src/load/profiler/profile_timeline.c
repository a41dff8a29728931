#include "load/profiler/profile_timeline.h"

#include "load/json/json_value.h"

enum { RAW_TIME, RAW_ACTION, RAW_BYTES, RAW_CATEGORY, RAW_COLUMNS };
enum { RAW_PREEXISTING = 1, RAW_LAST_ACTION = 4 };
/* A row of levels starts with a constant zero. */
enum { LEVEL_COLUMNS = 1 + PROFILER_CATEGORIES };

/* PyTorch 2.1 wrote nanoseconds where later versions write microseconds. As microseconds since the
 * epoch, this is beyond the year 5000. */
#define SURELY_NANOSECONDS 100000000000000000

typedef struct {
    Json *json;
    Snapshot *snapshot;
    Device *device;
    EventVec events;
    NumberVec row;
    size_t row_number;
} Timeline;

static _Noreturn void fail_row(const Timeline *timeline, const char *problem) {
    if (timeline->row_number == 0) {
        refuse(REFUSAL_UNRELATED,
               "not a memory snapshot or profiler timeline: this JSON has no \"segments\" "
               "and its arrays are not those of export_memory_timeline()");
    }
    fail(STATUS_BAD_INPUT, "row %zu of the profiler timeline %s", timeline->row_number, problem);
}

/* Reads the rest of an array that has been entered. */
static void read_numbers(Timeline *timeline, NumberVec *numbers) {
    Json *json = timeline->json;
    numbers->count = 0;
    while (json_next(json, ']')) {
        Value value = json_leaf(json, json_record(json, NULL));
        if (value.kind == VALUE_FLOAT) {
            value = float_value(round(value_number(value)));
        }
        if (value.kind != VALUE_INT) {
            fail_row(timeline, "holds something other than a 64-bit number");
        }
        VEC_PUSH(json->arena, numbers, value.bits);
    }
}

static void add_change(Timeline *timeline, EventVec *events, int64_t time_us, int64_t bytes,
                       Category category) {
    if (bytes < -MAX_SIZE || bytes > MAX_SIZE) {
        fail_row(timeline, "passes the limit of 2^53 bytes");
    }
    Event event = {
        .action = bytes < 0 ? ACTION_FREE : ACTION_ALLOC,
        .size = bytes < 0 ? -bytes : bytes,
        .time_us = time_us < 0 ? UNKNOWN : time_us,
        .context =
            symbols_add_context(&timeline->snapshot->symbols, &(Context){.category = category}),
    };
    bool is_kept = events == &timeline->device->preexisting;
    VEC_PUSH(is_kept ? timeline->snapshot->arena : timeline->json->arena, events, event);
}

static void add_raw_row(Timeline *timeline) {
    const int64_t *row = timeline->row.items;
    if (timeline->row.count != RAW_COLUMNS || row[RAW_ACTION] < RAW_PREEXISTING ||
        row[RAW_ACTION] > RAW_LAST_ACTION || row[RAW_CATEGORY] < 0 ||
        row[RAW_CATEGORY] >= PROFILER_CATEGORIES) {
        fail_row(timeline, "is not [time, action, bytes, category]");
    }
    /* Any table of small numbers, such as a confusion matrix, may get this far. */
    timeline->json->store->is_recording |= row[RAW_TIME] >= SURELY_NANOSECONDS;
    Device *device = timeline->device;
    bool is_preexisting = row[RAW_ACTION] == RAW_PREEXISTING && row[RAW_BYTES] >= 0;
    add_change(timeline, is_preexisting ? &device->preexisting : &timeline->events,
               row[RAW_TIME] < 0 ? -1 : row[RAW_TIME] / 1000, row[RAW_BYTES],
               (Category)row[RAW_CATEGORY]);
    timeline->row_number++;
}

/* A row's changes happen at once. Applying the falls first keeps every total on the way at or below
 * those of the rows themselves, so the peak is exact. */
static void add_level_row(Timeline *timeline, int64_t *levels, int64_t time) {
    const int64_t *row = timeline->row.items + 1;
    Device *device = timeline->device;
    EventVec *events = timeline->row_number == 0 ? &device->preexisting : &timeline->events;
    int64_t time_us = time >= SURELY_NANOSECONDS ? time / 1000 : time;
    for (int direction = -1; direction <= 1; direction += 2) {
        for (Category category = 0; category < PROFILER_CATEGORIES; category++) {
            if (row[category] < 0) {
                fail_row(timeline, "holds a negative size");
            }
            if (ORDER(row[category], levels[category]) == direction) {
                add_change(timeline, events, time_us, row[category] - levels[category], category);
                levels[category] = row[category];
            }
        }
    }
}

static void read_levels(Timeline *timeline, const NumberVec *times) {
    Json *json = timeline->json;
    int64_t levels[PROFILER_CATEGORIES] = {0};
    for (; json_next(json, ']'); timeline->row_number++) {
        json_enter(json, '[');
        read_numbers(timeline, &timeline->row);
        if (timeline->row.count != LEVEL_COLUMNS) {
            fail_row(timeline, "does not have 9 sizes");
        }
        if (timeline->row_number == times->count) {
            fail_row(timeline, "has no time");
        }
        json->store->is_recording |= timeline->row.items[0] == 0;
        add_level_row(timeline, levels, times->items[timeline->row_number]);
    }
    if (timeline->row_number != times->count) {
        fail_row(timeline, "has a time but no sizes");
    }
    json_expect(json, ']');
}

/* Steps into the next row, if there is one. */
static bool enter_row(Timeline *timeline) {
    if (!json_next(timeline->json, ']')) {
        return false;
    }
    if (json_peek(timeline->json) != '[') {
        fail_row(timeline, "is not an array");
    }
    json_enter(timeline->json, '[');
    return true;
}

/* The forms are [[time, ...], [[size, ...], ...]] and [[time, action, bytes, category], ...]. They
 * first differ at the start of the second item. */
void profile_timeline_read(Json *json, Snapshot *snapshot) {
    Timeline timeline = {json, snapshot, .device = snapshot_device(snapshot, 0)};
    snapshot->origin = ORIGIN_PROFILE_TIMELINE;
    snapshot->format = "profiler raw timeline";
    json_enter(json, '[');
    enter_row(&timeline);
    read_numbers(&timeline, &timeline.row);
    bool has_more = enter_row(&timeline);
    if (has_more && (json_peek(json) == '[' || json_peek(json) == ']')) {
        NumberVec times = timeline.row;
        timeline.row = (NumberVec){0};
        snapshot->format = "profiler timeline";
        read_levels(&timeline, &times);
        snapshot->devices.count = times.count > 0;
    } else {
        add_raw_row(&timeline);
        for (; has_more; has_more = enter_row(&timeline)) {
            read_numbers(&timeline, &timeline.row);
            add_raw_row(&timeline);
        }
    }
    timeline.device->events = trace_new(snapshot->arena, &timeline.events);
}
