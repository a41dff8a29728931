#include "workload/span_map.h"

void span_map_put(SpanMap *map, Segment segment, Moment moment) {
    uint32_t index = (uint32_t)map->spans->count;
    Span span =
        map->runs_backwards ? (Span){segment, START, moment} : (Span){segment, moment, NEVER};
    VEC_PUSH(map->arena, map->spans, span);
    ordered_add(&map->present, (Ordered){segment.address, 0, index});
}

static const Segment *segment_of(const SpanMap *map, const Ordered *entry) {
    return &map->spans->items[entry->value].segment;
}

static Segment take(SpanMap *map, Ordered entry, Moment moment) {
    Span *span = &map->spans->items[entry.value];
    *(map->runs_backwards ? &span->born : &span->freed) = moment;
    ordered_remove(&map->present, entry);
    return span->segment;
}

static Segment part_of(Segment whole, uint64_t from, uint64_t to) {
    whole.address = from;
    whole.size = (int64_t)(to - from);
    return whole;
}

static bool joins(const Segment *lower, const Segment *upper) {
    return lower->expandable && upper->expandable && segment_end(lower) == upper->address &&
           lower->stream == upper->stream && lower->size + upper->size <= MAX_SIZE;
}

/* An entry does not name its pool and a neighbour does, so the joined run takes after that. */
void span_map_add(SpanMap *map, Segment segment, Moment moment) {
    const Ordered *above = ordered_from(&map->present, (Ordered){segment.address});
    if (above && joins(&segment, segment_of(map, above))) {
        Segment upper = take(map, *above, moment);
        segment = part_of(upper, segment.address, segment_end(&upper));
    }
    const Ordered *below = ordered_before(&map->present, (Ordered){segment.address});
    if (below && joins(segment_of(map, below), &segment)) {
        Segment lower = take(map, *below, moment);
        segment = part_of(lower, lower.address, segment_end(&segment));
    }
    span_map_put(map, segment, moment);
}

/* The highest span that reaches into the range, or NULL. */
static const Ordered *overlapping(const SpanMap *map, uint64_t from, uint64_t to) {
    const Ordered *entry = ordered_before(&map->present, (Ordered){to});
    return entry && segment_end(segment_of(map, entry)) > from ? entry : NULL;
}

int64_t span_map_cut(SpanMap *map, uint64_t address, int64_t size, Moment moment) {
    uint64_t to = address + (uint64_t)size;
    int64_t cut = 0;
    for (const Ordered *entry; size > 0 && (entry = overlapping(map, address, to)) != NULL;) {
        Segment run = take(map, *entry, moment);
        Segment lower = part_of(run, run.address, run.address < address ? address : run.address);
        Segment upper = part_of(run, to, segment_end(&run) > to ? segment_end(&run) : to);
        if (lower.size > 0) {
            span_map_put(map, lower, moment);
        }
        if (upper.size > 0) {
            span_map_put(map, upper, moment);
        }
        cut = add_checked(cut, run.size - lower.size - upper.size);
    }
    return cut;
}
