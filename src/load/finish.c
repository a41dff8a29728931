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

static bool is_time(int64_t time_us) {
    return time_us == UNKNOWN || (time_us >= -MAX_TIME_US && time_us <= MAX_TIME_US);
}

static const char *event_problem(const Symbols *symbols, const Event *event) {
    if (!is_time(event->time_us)) {
        return "has a time beyond 2^61 microseconds";
    }
    bool has_address = event->action != ACTION_OOM && event->action != ACTION_UNKNOWN;
    const char *problem = range_problem(has_address ? event->address : 0, event->size);
    return problem ? problem : symbol_problem(symbols, event->stack, event->context);
}

/* Returns whether every event has a time, and the times advance. */
static bool check_events(const Subject *subject, const EventVec *events) {
    if (events->count > MAX_EVENTS) {
        fail_record(subject, "event", MAX_EVENTS, "passes the limit of 2^31 events");
    }
    bool all_have_times = true;
    for (size_t i = 0; i < events->count; i++) {
        const char *problem = event_problem(&subject->snapshot->symbols, &events->items[i]);
        if (problem) {
            fail_record(subject, "event", i, problem);
        }
        all_have_times &= events->items[i].time_us != UNKNOWN;
    }
    return all_have_times && events->count > 1 &&
           VEC_LAST(events).time_us > events->items[0].time_us;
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
    check_events(&subject, &device->preexisting);
    device->has_times = check_events(&subject, &device->events);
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
