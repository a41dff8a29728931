/* Walks the trace backwards. A span is made when its end is met, and gets its birth later. */
#include "allocator/rules.h"
#include "replay/stages.h"

#include <string.h>

typedef struct {
    uint32_t span;    /* the one that exists at this address now, or NO_INDEX */
    Moment reused_at; /* when the next segment at this address was made */
} FixedPlace;

typedef struct {
    Arena *arena;
    Arena *scratch;
    Recording *recording;
    KeyIds addresses;
    VEC(FixedPlace) places; /* ordinary segments, by address id */
    IndexVec runs;          /* the spans of expandable segments that exist now, by address */
} Undoing;

static Span *span_at(const Undoing *undoing, uint32_t index) {
    return &undoing->recording->run.placement.spans.items[index];
}

static uint32_t add_span(Undoing *undoing, Segment segment, Moment freed) {
    SpanVec *spans = &undoing->recording->run.placement.spans;
    VEC_PUSH(undoing->arena, spans, (Span){segment, START, freed});
    return (uint32_t)spans->count - 1;
}

static FixedPlace *fixed_place(Undoing *undoing, uint64_t address) {
    uint32_t id = key_id(&undoing->addresses, address);
    if (id == undoing->places.count) {
        VEC_PUSH(undoing->scratch, &undoing->places,
                 (FixedPlace){NO_INDEX, undoing->recording->run.workload.end});
    }
    return &undoing->places.items[id];
}

static Segment segment_from(const Undoing *undoing, const Event *event) {
    const Context *context = context_of(&undoing->recording->snapshot->symbols, event->context);
    bool expandable = event->action == ACTION_SEGMENT_MAP || event->action == ACTION_SEGMENT_UNMAP;
    /* Entries do not name the pool, but its segments and pages have sizes of their own. */
    bool small = expandable ? event->size % LARGE_PAGE != 0 : event->size == SMALL_SEGMENT;
    return (Segment){event->address, event->size, context->stream,
                     context->pool,  small,       expandable};
}

static void undo_segment_alloc(Undoing *undoing, const Event *event, Moment moment) {
    FixedPlace *place = fixed_place(undoing, event->address);
    if (place->span == NO_INDEX) {
        undoing->recording->gaps.contradictions++;
        place->span = add_span(undoing, segment_from(undoing, event), place->reused_at);
    }
    span_at(undoing, place->span)->born = moment;
    *place = (FixedPlace){NO_INDEX, moment};
}

static void undo_segment_free(Undoing *undoing, const Event *event, Moment moment) {
    FixedPlace *place = fixed_place(undoing, event->address);
    if (place->span != NO_INDEX) {
        undoing->recording->gaps.contradictions++;
        span_at(undoing, place->span)->born = moment;
    }
    place->span = add_span(undoing, segment_from(undoing, event), moment);
}

static const Segment *run_at(const Undoing *undoing, size_t position) {
    return &span_at(undoing, undoing->runs.items[position])->segment;
}

/* The position of the first run that ends after `address`. */
static size_t find_run(const Undoing *undoing, uint64_t address) {
    size_t low = 0;
    size_t high = undoing->runs.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (segment_end(run_at(undoing, middle)) <= address) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static void insert_run(Undoing *undoing, size_t position, Segment segment, Moment freed) {
    IndexVec *runs = &undoing->runs;
    VEC_RESERVE(undoing->scratch, runs, 1);
    memmove(&runs->items[position + 1], &runs->items[position],
            (runs->count++ - position) * sizeof *runs->items);
    runs->items[position] = add_span(undoing, segment, freed);
}

/* Returns the run's shape, which dates from `moment`. */
static Segment remove_run(Undoing *undoing, size_t position, Moment moment) {
    IndexVec *runs = &undoing->runs;
    Span *span = span_at(undoing, runs->items[position]);
    span->born = moment;
    memmove(&runs->items[position], &runs->items[position + 1],
            (--runs->count - position) * sizeof *runs->items);
    return span->segment;
}

static Segment part_of(Segment whole, uint64_t from, uint64_t to) {
    whole.address = from;
    whole.size = (int64_t)(to - from);
    return whole;
}

/* Takes the event's range out of the runs, and returns how much of it they held. */
static int64_t cut_range(Undoing *undoing, const Event *event, Moment moment) {
    uint64_t from = event->address;
    uint64_t to = from + (uint64_t)event->size;
    int64_t cut = 0;
    size_t position = find_run(undoing, from);
    while (position < undoing->runs.count && run_at(undoing, position)->address < to) {
        Segment run = remove_run(undoing, position, moment);
        cut += run.size;
        if (run.address < from) {
            insert_run(undoing, position, part_of(run, run.address, from), moment);
            cut -= run_at(undoing, position++)->size;
        }
        if (segment_end(&run) > to) {
            insert_run(undoing, position, part_of(run, to, segment_end(&run)), moment);
            cut -= run_at(undoing, position++)->size;
        }
    }
    return cut;
}

static void undo_map(Undoing *undoing, const Event *event, Moment moment) {
    undoing->recording->gaps.contradictions += cut_range(undoing, event, moment) != event->size;
}

static bool joins(const Segment *lower, const Segment *upper) {
    return segment_end(lower) == upper->address && lower->stream == upper->stream &&
           lower->size + upper->size <= MAX_SIZE;
}

static void undo_unmap(Undoing *undoing, const Event *event, Moment moment) {
    undoing->recording->gaps.contradictions += cut_range(undoing, event, moment) != 0;
    Segment whole = segment_from(undoing, event);
    size_t position = find_run(undoing, whole.address);
    /* A neighbour knows its pool for certain, so the joined run takes after it. */
    if (position < undoing->runs.count && joins(&whole, run_at(undoing, position))) {
        Segment upper = remove_run(undoing, position, moment);
        whole = part_of(upper, whole.address, segment_end(&upper));
    }
    if (position > 0 && joins(run_at(undoing, position - 1), &whole)) {
        Segment lower = remove_run(undoing, --position, moment);
        whole = part_of(lower, lower.address, segment_end(&whole));
    }
    insert_run(undoing, position, whole, moment);
}

static void start_from_final_segments(Undoing *undoing) {
    const Device *device = undoing->recording->device;
    KeyedVec runs = {0};
    for (size_t i = 0; i < device->segments.count; i++) {
        Segment segment = device->segments.items[i];
        uint32_t span = add_span(undoing, segment, NEVER);
        if (segment.expandable) {
            VEC_PUSH(undoing->scratch, &runs, (Keyed){segment.address, span});
        } else {
            fixed_place(undoing, segment.address)->span = span;
        }
    }
    keyed_sort(undoing->scratch, &runs);
    for (size_t i = 0; i < runs.count; i++) {
        VEC_PUSH(undoing->scratch, &undoing->runs, runs.items[i].index);
    }
}

void replay_spans(Replay *replay) {
    Arena *scratch = arena_new(replay->scratch);
    Undoing undoing = {replay->arena, scratch, replay->recording, .addresses = {.arena = scratch}};
    start_from_final_segments(&undoing);
    for (size_t i = replay->other_events.count; i-- > 0;) {
        Moment moment = replay->other_events.items[i];
        Event event = recorded_event(replay->recording, moment);
        if (event.action == ACTION_SEGMENT_ALLOC) {
            undo_segment_alloc(&undoing, &event, moment);
        } else if (event.action == ACTION_SEGMENT_FREE) {
            undo_segment_free(&undoing, &event, moment);
        } else if (event.action == ACTION_SEGMENT_MAP && event.size > 0) {
            undo_map(&undoing, &event, moment);
        } else if (event.action == ACTION_SEGMENT_UNMAP && event.size > 0) {
            undo_unmap(&undoing, &event, moment);
        }
    }
    arena_free(scratch);
}
