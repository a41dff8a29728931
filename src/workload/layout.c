#include "workload/layout.h"

#include "base/ranking.h"
#include "workload/holes.h"

#include <inttypes.h>

const char *stream_name(Arena *arena, int64_t stream) {
    return stream == 0 ? "default stream"
                       : arena_printf(arena, "stream 0x%" PRIx64, (uint64_t)stream);
}

const char *private_pool_name(Arena *arena, PoolId pool) {
    return arena_printf(arena, "private pool (%" PRId64 ", %" PRId64 ")", pool.graph, pool.user);
}

const char *lane_name(Arena *arena, const Segment *segment) {
    const char *size_class = segment->small ? "small" : "large";
    const char *stream = stream_name(arena, segment->stream);
    if (pool_is_private(segment->pool)) {
        return arena_printf(arena, "%s, %s blocks, %s", private_pool_name(arena, segment->pool),
                            size_class, stream);
    }
    return arena_printf(arena, "%s pool, %s", size_class, stream);
}

static void add_usage(Usage *total, const Usage *part) {
    total->used += part->used;
    total->rounding += part->rounding;
    total->pending += part->pending;
    total->free += part->free;
    total->reserved += part->reserved;
    total->largest_free = max_i64(total->largest_free, part->largest_free);
}

static void add_hole(Usage *usage, int64_t size) {
    usage->free += size;
    usage->largest_free = max_i64(usage->largest_free, size);
}

/* Blocks are clipped to each other and to the segment, which matters only in a damaged file. */
static Usage measure_segment(const Run *run, const LaidSegment *laid, Moment moment) {
    Usage usage = {.reserved = laid->segment.size};
    int64_t filled_to = 0;
    for (size_t i = 0; i < laid->block_count; i++) {
        const Request *request = request_at(run, laid->blocks[i]);
        Placed block = block_of(run, laid->blocks[i]);
        int64_t offset = (int64_t)(block.address - laid->segment.address);
        int64_t start = max_i64(offset, filled_to);
        int64_t end = clamp_i64(offset + block.size, start, laid->segment.size);
        add_hole(&usage, hole_between((uint64_t)filled_to, (uint64_t)offset));
        if (is_allocated_at(request, moment)) {
            usage.used += min_i64(request->size, end - start);
            usage.rounding += max_i64(end - start - request->size, 0);
        } else {
            usage.pending += end - start;
        }
        filled_to = end;
    }
    add_hole(&usage, hole_between((uint64_t)filled_to, (uint64_t)laid->segment.size));
    return usage;
}

static int lane_key_order(const Segment *a, const Segment *b) {
    const int orders[] = {ORDER(a->pool.graph, b->pool.graph), ORDER(a->pool.user, b->pool.user),
                          ORDER(a->stream, b->stream), ORDER(a->small, b->small)};
    for (size_t i = 0; i < COUNT_OF(orders); i++) {
        if (orders[i] != 0) {
            return orders[i];
        }
    }
    return 0;
}

static int segment_order(const void *left, const void *right) {
    const Segment *a = &((const LaidSegment *)left)->segment;
    const Segment *b = &((const LaidSegment *)right)->segment;
    int order = lane_key_order(a, b);
    if (order == 0) {
        order = ORDER(b->size, a->size);
    }
    return order != 0 ? order : ORDER(a->address, b->address);
}

static int lane_order(const void *left, const void *right) {
    const Lane *a = left;
    const Lane *b = right;
    int order = ORDER(b->usage.reserved, a->usage.reserved);
    return order != 0 ? order : lane_key_order(&a->segments->segment, &b->segments->segment);
}

static void group_lanes(Arena *arena, Layout *layout) {
    VEC_SORT(&layout->segments, segment_order);
    for (size_t i = 0; i < layout->segments.count; i++) {
        const LaidSegment *laid = &layout->segments.items[i];
        if (i == 0 || lane_key_order(&laid[-1].segment, &laid->segment) != 0) {
            VEC_PUSH(arena, &layout->lanes, (Lane){.segments = laid});
        }
        VEC_LAST(&layout->lanes).segment_count++;
        add_usage(&VEC_LAST(&layout->lanes).usage, &laid->usage);
        add_usage(&layout->usage, &laid->usage);
    }
    VEC_SORT(&layout->lanes, lane_order);
}

Layout layout_at(Arena *arena, const Run *run, Moment moment) {
    Arena *scratch = arena_new(arena);
    KeyedVec active = {0};
    for (uint32_t i = NO_INDEX; next_active(run, (Window){moment, moment}, &i);) {
        VEC_PUSH(scratch, &active, (Keyed){block_of(run, i).address, i});
    }
    keyed_sort(scratch, &active);
    uint32_t *blocks = NEW_ARRAY(arena, uint32_t, active.count);
    for (size_t i = 0; i < active.count; i++) {
        blocks[i] = active.items[i].index;
    }

    Layout layout = {.moment = moment};
    for (size_t i = 0; i < run->placement.spans.count; i++) {
        const Span *span = &run->placement.spans.items[i];
        if (span_exists_at(span, moment)) {
            Segment segment = span->segment;
            size_t first = keyed_lower_bound(&active, segment.address);
            size_t end = keyed_lower_bound(&active, segment_end(&segment));
            LaidSegment laid = {segment, blocks + first, end - first, {0}};
            laid.usage = measure_segment(run, &laid, moment);
            VEC_PUSH(arena, &layout.segments, laid);
        }
    }
    arena_free(scratch);
    group_lanes(arena, &layout);
    return layout;
}
