#include "load/finish.h"

static const Abilities abilities_by_origin[] = {
    [ORIGIN_ALLOCATOR] = {.allocator = true,
                          .final_blocks = true,
                          .sites = true,
                          .calling_lines = true,
                          .ooms = true},
    [ORIGIN_PROFILE_SNAPSHOT] = {.final_blocks = true,
                                 .sites = true,
                                 .calling_lines = true,
                                 .categories = true},
    [ORIGIN_PROFILE_TIMELINE] = {.categories = true},
    [ORIGIN_CHROME_TRACE] = {.sites = true, .ooms = true},
};

typedef struct {
    const Snapshot *snapshot;
    const Device *device;
} Subject;

static _Noreturn void fail_record(const Subject *subject, const char *record, size_t index,
                                  const char *problem) {
    fail(STATUS_BAD_INPUT, "%s%s%s %zu of %s %s", subject->snapshot->path,
         *subject->snapshot->path ? ": " : "", record, index,
         device_name(subject->snapshot->arena, subject->device->number), problem);
}

/* These return what is wrong, or NULL. */

static const char *range_problem(uint64_t address, int64_t size) {
    if (size < 0 || size > MAX_SIZE) {
        return "has a size outside 0 to 2^53";
    }
    return address > UINT64_MAX - (uint64_t)size ? "overflows 64-bit addresses" : NULL;
}

static const char *symbol_problem(const Symbols *symbols, StackId stack, ContextId context) {
    bool are_known =
        stack < interner_count(&symbols->stacks) && context < interner_count(&symbols->contexts);
    return are_known ? NULL : "has a stack or context that is not in the snapshot";
}

static const char *event_problem(const Symbols *symbols, Event event) {
    if (event.time_us != UNKNOWN && (event.time_us < -MAX_TIME_US || event.time_us > MAX_TIME_US)) {
        return "has a time beyond 2^61 microseconds";
    }
    bool has_address = event.action != ACTION_OOM && event.action != ACTION_UNKNOWN;
    const char *problem = range_problem(has_address ? event.address : 0, event.size);
    return problem ? problem : symbol_problem(symbols, event.stack, event.context);
}

static void check_event(const Subject *subject, const char *record, size_t index, Event event) {
    const char *problem = event_problem(&subject->snapshot->symbols, event);
    if (problem) {
        fail_record(subject, record, index, problem);
    }
}

typedef struct {
    int64_t earliest; /* UNKNOWN if any time is */
    int64_t latest;
} TimeSpan;

static TimeSpan time_span(const Trace *trace) {
    TimeSpan span = {0, 0};
    for (size_t i = 0; i < trace->count; i++) {
        span.earliest = min_i64(span.earliest, trace->stored[i].time_us);
        span.latest = max_i64(span.latest, trace->stored[i].time_us);
    }
    return span;
}

/* If every kind is sound even at the highest address and at both ends of time, every event is. */
static bool is_sound_at_extremes(const Symbols *symbols, const Trace *trace, TimeSpan span) {
    uint64_t highest = 0;
    for (size_t i = 0; i < trace->addresses.count; i++) {
        highest = trace->addresses.items[i] > highest ? trace->addresses.items[i] : highest;
    }
    bool is_sound = span.earliest >= -MAX_TIME_US && span.latest <= MAX_TIME_US;
    for (size_t i = 0; i < trace->kinds.count && is_sound; i++) {
        const EventKind *kind = &trace->kinds.items[i];
        is_sound = !range_problem(highest, kind->size) &&
                   !symbol_problem(symbols, kind->stack, kind->context);
    }
    return is_sound;
}

/* Returns whether every event has a time, and the times advance. */
static bool check_trace(const Subject *subject, const Trace *trace) {
    if (trace->count > MAX_EVENTS) {
        fail_record(subject, "event", MAX_EVENTS, "passes the limit of 2^31 events");
    }
    TimeSpan span = time_span(trace);
    if (!is_sound_at_extremes(&subject->snapshot->symbols, trace, span)) {
        for (size_t i = 0; i < trace->count; i++) {
            check_event(subject, "event", i, trace_event(trace, i));
        }
    }
    return span.earliest != UNKNOWN && trace->count > 1 &&
           trace->stored[trace->count - 1].time_us > trace->stored[0].time_us;
}

static void check_end_state(const Subject *subject) {
    const Device *device = subject->device;
    for (size_t i = 0; i < device->segments.count; i++) {
        const Segment *segment = &device->segments.items[i];
        const char *problem = range_problem(segment->address, segment->size);
        if (problem) {
            fail_record(subject, "segment", i, problem);
        }
    }
    for (size_t i = 0; i < device->blocks.count; i++) {
        const Block *block = &device->blocks.items[i];
        const char *problem = range_problem(block->address, block->size);
        if (!problem) {
            problem = symbol_problem(&subject->snapshot->symbols, block->stack, block->context);
        }
        if (problem) {
            fail_record(subject, "live block", i, problem);
        }
    }
}

static void finish_device(const Snapshot *snapshot, Device *device) {
    Subject subject = {snapshot, device};
    check_end_state(&subject);
    for (size_t i = 0; i < device->preexisting.count; i++) {
        check_event(&subject, "preexisting amount", i, device->preexisting.items[i]);
    }
    device->has_times = check_trace(&subject, &device->events);
    if (device->logged.count != 0 && device->logged.count != device->events.count) {
        fail_record(&subject, "event", min_size(device->logged.count, device->events.count),
                    "does not pair with logged totals");
    }
}

void snapshot_finish(Snapshot *snapshot) {
    if (interner_count(&snapshot->symbols.contexts) > (size_t)1 << CONTEXT_BITS) {
        fail(STATUS_BAD_INPUT, "passes the limit of 2^28 distinct streams, pools and metadata");
    }
    for (size_t i = 0; i < snapshot->devices.count; i++) {
        finish_device(snapshot, &snapshot->devices.items[i]);
    }
    snapshot->tells = abilities_by_origin[snapshot->origin];
}
