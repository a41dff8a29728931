#include "allocator/first_state.h"

#include "allocator/expandable.h"
#include "base/ranking.h"

typedef struct {
    Cache *cache;
    const Run *recorded;
    const Workload *workload;
    PieceId *pieces;
    Interner routes;
    KeyedVec blocks;      /* older requests, by address */
    uint64_t *range_base; /* by lane: the lowest address that its expandable segment ever had */
    PieceId *range_end;   /* by lane: the unmapped piece above the runs restored so far */
} Restoring;

static uint32_t lane_of_segment(Restoring *restoring, const Segment *segment) {
    Route route = {segment->stream, segment->pool};
    return lane_of(intern(&restoring->routes, &route, sizeof route), segment->small);
}

/* Files the bytes of a loose piece that lie below `address`, and returns the rest. */
static PieceId skip_to(Cache *cache, PieceId id, uint64_t address, PieceState skipped) {
    if (address == piece_at(cache, id)->address) {
        return id;
    }
    PieceId rest = cache_split(cache, id, (int64_t)(address - piece_at(cache, id)->address));
    cache_file(cache, id, skipped);
    return rest;
}

static int64_t older_block_size(const Restoring *restoring, uint32_t request) {
    int64_t recorded = block_of(restoring->recorded, request).size;
    int64_t asked = restoring->workload->requests.items[request].size;
    bool has_shrunk = asked < request_at(restoring->recorded, request)->size;
    return has_shrunk ? min_i64(rounded_size(&restoring->cache->settings, asked), recorded)
                      : recorded;
}

/* Blocks that overlap, as in a damaged file, are left for the caller to place afresh. */
static void fill_with_blocks(Restoring *restoring, PieceId id, const Segment *segment) {
    Cache *cache = restoring->cache;
    size_t end = keyed_lower_bound(&restoring->blocks, segment_end(segment));
    for (size_t i = keyed_lower_bound(&restoring->blocks, segment->address); id && i < end; i++) {
        Keyed block = restoring->blocks.items[i];
        int64_t size = older_block_size(restoring, block.index);
        int64_t room = (int64_t)(segment_end(segment) - block.key);
        if (block.key >= piece_at(cache, id)->address && size > 0 && size <= room &&
            restoring->pieces[block.index] == 0) {
            id = skip_to(cache, id, block.key, PIECE_FREE);
            restoring->pieces[block.index] = id;
            id = size < room ? cache_split(cache, id, size) : 0;
        }
    }
    if (id) {
        cache_file(cache, id, PIECE_FREE);
    }
}

static bool lies_within(const Piece *range, const Segment *run) {
    return range->state == PIECE_UNMAPPED && run->address >= range->address &&
           segment_end(run) - range->address < (uint64_t)range->size;
}

/* Runs come by address, so each is cut from the unmapped end of its lane's range. */
static PieceId restore_run(Restoring *restoring, uint32_t lane, const Segment *run) {
    Cache *cache = restoring->cache;
    PieceId id = restoring->range_end[lane];
    if (lies_within(piece_at(cache, id), run)) {
        cache_withdraw(cache, id);
    } else {
        uint64_t base = restoring->range_base[lane];
        if (id != 0 || segment_end(run) - base > (uint64_t)MAX_SIZE) {
            base = run->address;
        }
        id = expandable_reserve(cache, lane, (int64_t)(segment_end(run) - base) + 1, base);
    }
    id = skip_to(cache, id, run->address, PIECE_UNMAPPED);
    restoring->range_end[lane] = cache_split(cache, id, run->size);
    cache_file(cache, restoring->range_end[lane], PIECE_UNMAPPED);
    return id;
}

static void restore_segment(Restoring *restoring, const Segment *segment) {
    Cache *cache = restoring->cache;
    uint32_t lane = lane_of_segment(restoring, segment);
    PieceId id = segment->expandable
                     ? restore_run(restoring, lane, segment)
                     : cache_add_segment(cache, lane, segment->address, segment->size, false);
    address_claim(&cache->space, segment->address, segment->size);
    cache_reserve(cache, id);
    fill_with_blocks(restoring, id, segment);
}

/* The segments of the start, by address. */
static KeyedVec survey_spans(Arena *arena, Restoring *restoring) {
    const SpanVec *spans = &restoring->recorded->placement.spans;
    KeyedVec first = {0};
    for (uint32_t i = 0; i < spans->count; i++) {
        const Segment *segment = &spans->items[i].segment;
        uint64_t *base = &restoring->range_base[lane_of_segment(restoring, segment)];
        if (segment->expandable && segment->address > 0 &&
            (*base == 0 || segment->address < *base)) {
            *base = segment->address;
        }
        if (span_exists_at(&spans->items[i], START) && segment->size > 0 && segment->address > 0) {
            VEC_PUSH(arena, &first, (Keyed){segment->address, i});
        }
    }
    keyed_sort(arena, &first);
    return first;
}

void first_state_restore(Cache *cache, const Run *recorded, const Workload *workload,
                         PieceId *pieces) {
    Arena *scratch = arena_new(cache->arena);
    size_t lanes = workload->routes.count * 2;
    Restoring restoring = {cache,
                           recorded,
                           workload,
                           pieces,
                           .routes = {.arena = scratch},
                           .range_base = NEW_ARRAY(scratch, uint64_t, lanes),
                           .range_end = NEW_ARRAY(scratch, PieceId, lanes)};
    for (size_t i = 0; i < workload->routes.count; i++) {
        intern(&restoring.routes, &workload->routes.items[i], sizeof(Route));
    }
    for (size_t i = 0; i < recorded->edges.count &&
                       edge_moment(&recorded->workload, recorded->edges.items[i]) == START;
         i++) {
        uint32_t request = edge_request(recorded->edges.items[i]);
        if (edge_kind(recorded->edges.items[i]) == EDGE_BIRTH &&
            is_active_at(&workload->requests.items[request], START)) {
            VEC_PUSH(scratch, &restoring.blocks,
                     (Keyed){block_of(recorded, request).address, request});
        }
    }
    keyed_sort(scratch, &restoring.blocks);
    KeyedVec first = survey_spans(scratch, &restoring);
    for (size_t i = 0; i < first.count; i++) {
        restore_segment(&restoring, &recorded->placement.spans.items[first.items[i].index].segment);
    }
    arena_free(scratch);
}
