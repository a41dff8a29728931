/* Walks the trace backwards. A span is made when its end is met, and gets its birth later. */
#include "allocator/rules.h"
#include "replay/stages.h"
#include "workload/span_map.h"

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
    SpanMap runs;           /* expandable ones */
    KeyIds small_pages;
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
    bool small = event->size == SMALL_SEGMENT;
    if (expandable) {
        small = event->size % page_size(&undoing->recording->settings, false) != 0 ||
                key_is_known(&undoing->small_pages, event->address);
    }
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

static void undo_map(Undoing *undoing, const Event *event, Moment moment) {
    int64_t cut = span_map_cut(&undoing->runs, event->address, event->size, moment);
    undoing->recording->gaps.contradictions += cut != event->size;
}

static void undo_unmap(Undoing *undoing, const Event *event, Moment moment) {
    int64_t cut = span_map_cut(&undoing->runs, event->address, event->size, moment);
    undoing->recording->gaps.contradictions += cut != 0;
    span_map_add(&undoing->runs, segment_from(undoing, event), moment);
}

static void start_from_final_segments(Undoing *undoing) {
    const Device *device = undoing->recording->device;
    for (size_t i = 0; i < device->segments.count; i++) {
        Segment segment = device->segments.items[i];
        if (segment.expandable) {
            span_map_put(&undoing->runs, segment, NEVER);
        } else {
            fixed_place(undoing, segment.address)->span = add_span(undoing, segment, NEVER);
        }
    }
}

/* The small pool maps its pages one by one, but may unmap as many at once as make a large page. */
static void find_small_pages(Undoing *undoing, const MomentVec *events) {
    for (size_t i = 0; i < events->count; i++) {
        Event event = recorded_event(undoing->recording, events->items[i]);
        if (event.action == ACTION_SEGMENT_MAP && event.size == SMALL_SEGMENT) {
            key_id(&undoing->small_pages, event.address);
        }
    }
}

void replay_spans(Replay *replay) {
    Arena *scratch = arena_new(replay->scratch);
    SpanVec *spans = &replay->placement->spans;
    Undoing undoing = {replay->arena,
                       scratch,
                       replay->recording,
                       .addresses = {.arena = scratch},
                       .runs = {replay->arena, spans, true, {.arena = scratch}},
                       .small_pages = {.arena = scratch}};
    find_small_pages(&undoing, &replay->other_events);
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
    for (size_t i = 0; i < spans->count; i++) {
        replay_route(replay, (Route){spans->items[i].segment.stream, spans->items[i].segment.pool});
    }
    arena_free(scratch);
}
