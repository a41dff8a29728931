#include "replay/history.h"

#include "base/ranking.h"
#include "replay/stages.h"

/* Fills `totals` with the change at each moment, then sums those up. */
static void add_up_totals(Arena *arena, History *history) {
    size_t count = (size_t)history_end(history) + 2;
    Totals *totals = NEW_ARRAY(arena, Totals, count);
    int64_t all_sizes = 0;
    for (size_t i = 0; i < history->allocations.count; i++) {
        const Allocation *allocation = &history->allocations.items[i];
        all_sizes = add_checked(all_sizes, max_i64(allocation->size, allocation->requested));
        totals[allocation->born + 1].allocated += allocation->size;
        totals[allocation->born + 1].active += allocation->size;
        totals[allocation->born + 1].requested += allocation->requested;
        if (allocation->freed != NEVER) {
            totals[allocation->freed + 1].allocated -= allocation->size;
        }
        if (allocation->released != NEVER) {
            totals[allocation->released + 1].active -= allocation->size;
            totals[allocation->released + 1].requested -= allocation->requested;
        }
    }
    for (size_t i = 1; i < count; i++) {
        totals[i].allocated += totals[i - 1].allocated;
        totals[i].active += totals[i - 1].active;
        totals[i].requested += totals[i - 1].requested;
    }
    history->totals = totals;
}

KeyedVec span_changes(Arena *arena, const SpanVec *spans) {
    KeyedVec changes = {0};
    for (uint32_t i = 0; i < spans->count; i++) {
        const Span *span = &spans->items[i];
        if (span->born == span->freed) {
            continue;
        }
        VEC_PUSH(arena, &changes, opening_change(span->born, i));
        if (span->freed != NEVER) {
            VEC_PUSH(arena, &changes, closing_change(span->freed, i));
        }
    }
    keyed_sort(arena, &changes);
    return changes;
}

void set_reserved(Arena *arena, History *history, Moment moment, int64_t bytes) {
    if (history->reserved.count > 0 && VEC_LAST(&history->reserved).moment == moment) {
        VEC_LAST(&history->reserved).bytes = bytes;
    } else if (history->reserved.count == 0 || VEC_LAST(&history->reserved).bytes != bytes) {
        VEC_PUSH(arena, &history->reserved, (ReservedStep){moment, bytes});
    }
}

static void add_up_reserved(Arena *arena, History *history) {
    Arena *scratch = arena_new(arena);
    KeyedVec changes = span_changes(scratch, &history->spans);
    int64_t reserved = 0;
    set_reserved(arena, history, START, 0);
    for (size_t i = 0; i < changes.count; i++) {
        Keyed change = changes.items[i];
        int64_t size = history->spans.items[change.index].segment.size;
        reserved = change_opens(change) ? add_checked(reserved, size) : reserved - size;
        set_reserved(arena, history, change_moment(change), reserved);
    }
    arena_free(scratch);
}

int64_t history_reserved(const History *history, Moment moment) {
    if (!history->knows[MEASURE_RESERVED]) {
        return UNKNOWN;
    }
    size_t low = 0;
    size_t high = history->reserved.count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (history->reserved.items[middle].moment <= moment) {
            low = middle;
        } else {
            high = middle;
        }
    }
    return history->reserved.items[low].bytes;
}

static Measures known_measures(const History *history, Totals totals, int64_t reserved) {
    Measures measures = {{totals.allocated, totals.active, totals.requested, reserved}};
    for (Measure measure = 0; measure < MEASURE_COUNT; measure++) {
        if (!history->knows[measure]) {
            measures.bytes[measure] = UNKNOWN;
        }
    }
    return measures;
}

Measures history_measures(const History *history, Moment moment) {
    return known_measures(history, history->totals[moment + 1], history_reserved(history, moment));
}

static void find_peaks(History *history) {
    Totals peak = history->totals[history->first + 1];
    history->peak_moment = history->first;
    for (Moment moment = history->first + 1; moment <= history->last; moment++) {
        const Totals *totals = &history->totals[moment + 1];
        if (totals->allocated > peak.allocated) {
            peak.allocated = totals->allocated;
            history->peak_moment = moment;
        }
        peak.active = max_i64(peak.active, totals->active);
        peak.requested = max_i64(peak.requested, totals->requested);
    }
    int64_t reserved = history_reserved(history, history->first);
    for (size_t i = 0; i < history->reserved.count; i++) {
        ReservedStep step = history->reserved.items[i];
        if (step.moment > history->first && step.moment <= history->last) {
            reserved = max_i64(reserved, step.bytes);
        }
    }
    history->peak = known_measures(history, peak, reserved);
}

static void replay_snapshot(Arena *arena, History *history) {
    bool is_allocator = history->snapshot->tells.allocator;
    history->has_addresses = true;
    history->has_segments = is_allocator;
    history->knows[MEASURE_ACTIVE] = true;
    history->knows[MEASURE_REQUESTED] = true;
    history->knows[MEASURE_RESERVED] = is_allocator;

    Arena *scratch = arena_new(arena);
    Addresses addresses = replay_lifetimes(arena, scratch, history);
    if (is_allocator) {
        replay_spans(arena, history);
    }
    add_up_reserved(arena, history);
    /* Pinned memory is traced with its final sizes, and a profile has no rounding. */
    if (is_allocator && history->device->number != HOST_DEVICE) {
        replay_block_sizes(arena, scratch, history, &addresses);
    }
    arena_free(scratch);
}

History *history_replay(Arena *arena, const Snapshot *snapshot, const Device *device,
                        EventRange range) {
    History *history = NEW(arena, History);
    history->snapshot = snapshot;
    history->device = device;
    history->owners = NEW_ARRAY(arena, uint32_t, device->events.count);
    history->has_times = device->has_times;
    history->knows[MEASURE_ALLOCATED] = true;
    if (snapshot->tells.final_blocks) {
        replay_snapshot(arena, history);
    } else {
        replay_ledger(arena, history);
    }
    add_up_totals(arena, history);

    Moment end = history_end(history);
    history->first = (Moment)clamp_i64(range.from, 0, end) - 1;
    history->last = (Moment)clamp_i64(range.to, history->first, end);
    find_peaks(history);
    return history;
}

static History *derive(Arena *arena, const History *history, AllocationVec allocations) {
    History *derived = NEW(arena, History);
    *derived = *history;
    derived->allocations = allocations;
    derived->owners = NULL;
    add_up_totals(arena, derived);
    find_peaks(derived);
    return derived;
}

History *history_of_segments(Arena *arena, const History *history) {
    AllocationVec allocations = {0};
    for (size_t i = 0; i < history->spans.count; i++) {
        const Span *span = &history->spans.items[i];
        Allocation allocation = {
            .address = span->segment.address,
            .size = span->segment.size,
            .born = span->born,
            .freed = span->freed,
            .released = span->freed,
            .older = span->born == START,
        };
        if (span->born != START && span->born < history_end(history)) {
            allocation.stack = history->device->events.items[span->born].stack;
        }
        VEC_PUSH(arena, &allocations, allocation);
    }
    return derive(arena, history, allocations);
}

History *history_never_freed(Arena *arena, const History *history) {
    AllocationVec allocations = {0};
    for (size_t i = 0; i < history->allocations.count; i++) {
        if (history->allocations.items[i].freed == NEVER) {
            VEC_PUSH(arena, &allocations, history->allocations.items[i]);
        }
    }
    return derive(arena, history, allocations);
}

StackId history_free_stack(const History *history, const Allocation *allocation) {
    if (allocation->freed == START || allocation->freed >= history_end(history)) {
        return 0;
    }
    const Event *event = &history->device->events.items[allocation->freed];
    return event->action == ACTION_ALLOC ? 0 : event->stack;
}
