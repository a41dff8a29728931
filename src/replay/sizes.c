/* A large block keeps the rest of its hole if that is too small to split off, so its size depends
 * on where the next live block was. Every address is known in advance, so addresses are replaced by
 * their ranks and "the next live block" is a lookup in a bitmap. */
#include "allocator/rules.h"
#include "base/index_set.h"
#include "replay/stages.h"
#include "workload/span_edges.h"

typedef struct {
    Replay *replay;
    const Settings *settings;
    bool has_private_pools;

    const Addresses *addresses;
    uint32_t *rank_of_id;
    uint64_t *address_at; /* by rank */
    uint32_t *span_ids;   /* address ids, by span */

    IndexSet blocks;
    uint32_t *request_at; /* by rank */
    IndexSet segments;
    const Segment **segment_at; /* by rank */
    KeyedVec span_edges;
    size_t next_span_edge;
} Sizing;

static void rank_addresses(Sizing *sizing, Addresses *addresses) {
    Arena *scratch = sizing->replay->scratch;
    const SpanVec *spans = &sizing->replay->placement->spans;
    sizing->span_ids = NEW_ARRAY(scratch, uint32_t, spans->count);
    for (size_t i = 0; i < spans->count; i++) {
        sizing->span_ids[i] = key_id(&addresses->ids, spans->items[i].segment.address);
        sizing->has_private_pools |= pool_is_private(spans->items[i].segment.pool);
    }
    size_t count = addresses->ids.keys.count;
    KeyedVec sorted = keys_in_order(scratch, &addresses->ids);
    sizing->rank_of_id = NEW_ARRAY(scratch, uint32_t, count);
    sizing->address_at = NEW_ARRAY(scratch, uint64_t, count);
    for (uint32_t rank = 0; rank < count; rank++) {
        sizing->rank_of_id[sorted.items[rank].index] = rank;
        sizing->address_at[rank] = sorted.items[rank].key;
    }
    sizing->blocks = index_set_new(scratch, count);
    sizing->request_at = NEW_ARRAY(scratch, uint32_t, count);
    sizing->segments = index_set_new(scratch, count);
    sizing->segment_at = NEW_ARRAY(scratch, const Segment *, count);
}

static uint32_t rank_of(const Sizing *sizing, uint32_t request) {
    return sizing->rank_of_id[sizing->addresses->of_request.items[request]];
}

static Request *tenant_at(const Sizing *sizing, uint32_t rank) {
    return &sizing->replay->workload->requests.items[sizing->request_at[rank]];
}

static Placed *block_at(const Sizing *sizing, uint32_t rank) {
    return &sizing->replay->placement->blocks.items[sizing->request_at[rank]];
}

/* The file gives the size of each block that is still there at the end. */
static bool has_known_size(const Request *request) {
    return request->released == NEVER;
}

static void update_segments(Sizing *sizing, Moment moment) {
    for (; sizing->next_span_edge < sizing->span_edges.count; sizing->next_span_edge++) {
        Keyed edge = sizing->span_edges.items[sizing->next_span_edge];
        if (span_edge_moment(edge) > moment) {
            return;
        }
        uint32_t rank = sizing->rank_of_id[sizing->span_ids[edge.index]];
        if (span_edge_opens(edge)) {
            index_set_add(&sizing->segments, rank);
            sizing->segment_at[rank] = &sizing->replay->placement->spans.items[edge.index].segment;
        } else {
            index_set_remove(&sizing->segments, rank);
        }
    }
}

/* NULL if there is none. */
static const Segment *segment_around(const Sizing *sizing, uint32_t rank) {
    uint32_t start = index_set_up_to(&sizing->segments, rank);
    if (start == NO_INDEX || segment_end(sizing->segment_at[start]) <= sizing->address_at[rank]) {
        return NULL;
    }
    return sizing->segment_at[start];
}

/* Only there can a block be larger than its rounded request. 0 if it lies elsewhere. */
static uint64_t end_of_ordinary_segment(const Sizing *sizing, uint32_t rank) {
    const Segment *segment = segment_around(sizing, rank);
    return segment && !segment->expandable ? segment_end(segment) : 0;
}

static int64_t distance(uint64_t from, uint64_t to) {
    return to - from > (uint64_t)MAX_SIZE ? MAX_SIZE : (int64_t)(to - from);
}

/* Before PyTorch 2.12 an entry does not name its pool, but the segment around it does. */
static void find_pool(Sizing *sizing, uint32_t rank) {
    const Segment *segment = segment_around(sizing, rank);
    if (segment && pool_is_private(segment->pool)) {
        Request *request = tenant_at(sizing, rank);
        int64_t stream = sizing->replay->workload->routes.items[request->route].stream;
        request->route = replay_route(sizing->replay, (Route){stream, segment->pool});
    }
}

/* `next` is the rank of the live block above it, or NO_INDEX. */
static void size_block(Sizing *sizing, uint32_t rank, uint32_t next) {
    if (sizing->has_private_pools) {
        find_pool(sizing, rank);
    }
    const Request *request = tenant_at(sizing, rank);
    if (has_known_size(request)) {
        return;
    }
    uint64_t address = sizing->address_at[rank];
    int64_t hole = distance(address, next == NO_INDEX ? UINT64_MAX : sizing->address_at[next]);
    int64_t size = rounded_size(sizing->settings, request->size);
    uint64_t end = size > LARGEST_SMALL_BLOCK ? end_of_ordinary_segment(sizing, rank) : 0;
    if (end != 0) {
        hole = min_i64(hole, distance(address, end));
        /* The allocator would have passed over such a hole, so the block did not take it all. */
        bool is_passed_over =
            size >= sizing->settings->max_split_size && is_kept_from(sizing->settings, size, hole);
        size = is_passed_over ? size : block_size_in(sizing->settings, size, hole);
    }
    block_at(sizing, rank)->size = max_i64(min_i64(size, hole), request->size);
}

/* Something else was put where this block is, so the trace lacks an event. */
static void evict(Sizing *sizing, uint32_t rank, Moment moment) {
    Replay *replay = sizing->replay;
    Request *request = tenant_at(sizing, rank);
    Request original = *request;
    replay->recording->gaps.contradictions++;
    index_set_remove(&sizing->blocks, rank);
    bool survives = original.released == NEVER;
    Moment gone = survives && original.older ? START : moment;
    request->freed = (Moment)min_i64(request->freed, gone);
    request->released = gone;
    if (survives) {
        /* It is among the final blocks, so it must have come after the trace. */
        Placed block = *block_at(sizing, rank);
        original.born = replay->workload->end;
        original.freed = original.freed == NEVER ? NEVER : original.born;
        VEC_PUSH(replay->arena, &replay->workload->requests, original);
        VEC_PUSH(replay->arena, &replay->placement->blocks, block);
    }
}

/* A new block starts where the one below it ends. That corrects a size that had to be guessed,
 * such as that of a block which is older than the trace and freed in it. */
static void meet_lower_neighbour(Sizing *sizing, uint32_t rank, Moment moment) {
    uint32_t lower_rank = index_set_up_to(&sizing->blocks, rank);
    if (lower_rank == NO_INDEX) {
        return;
    }
    Placed *block = block_at(sizing, lower_rank);
    int64_t room = distance(block->address, sizing->address_at[rank]);
    if (room == block->size) {
        return;
    }
    const Request *lower = tenant_at(sizing, lower_rank);
    if (room < lower->size || lower_rank == rank) {
        evict(sizing, lower_rank, moment);
        return;
    }
    bool may_have_kept_rest =
        lower->older && block->size > LARGEST_SMALL_BLOCK &&
        room - block->size <= LARGEST_SMALL_BLOCK &&
        end_of_ordinary_segment(sizing, lower_rank) > sizing->address_at[rank];
    if (!has_known_size(lower) && (room < block->size || may_have_kept_rest)) {
        block->size = room;
    }
}

static void occupy(Sizing *sizing, uint32_t request) {
    uint32_t rank = rank_of(sizing, request);
    index_set_add(&sizing->blocks, rank);
    sizing->request_at[rank] = request;
}

static void place_new_block(Sizing *sizing, uint32_t request, Moment moment) {
    uint32_t rank = rank_of(sizing, request);
    meet_lower_neighbour(sizing, rank, moment);
    uint64_t end =
        sizing->address_at[rank] + (uint64_t)sizing->replay->workload->requests.items[request].size;
    uint32_t next;
    while ((next = index_set_after(&sizing->blocks, rank)) != NO_INDEX &&
           sizing->address_at[next] < end) {
        evict(sizing, next, moment);
    }
    occupy(sizing, request);
    size_block(sizing, rank, next);
}

static void place_older_blocks(Sizing *sizing) {
    const RequestVec *requests = &sizing->replay->workload->requests;
    IndexVec older = {0};
    for (uint32_t i = 0; i < requests->count; i++) {
        if (requests->items[i].older) {
            occupy(sizing, i);
            VEC_PUSH(sizing->replay->scratch, &older, i);
        }
    }
    for (size_t i = 0; i < older.count; i++) {
        uint32_t rank = rank_of(sizing, older.items[i]);
        size_block(sizing, rank, index_set_after(&sizing->blocks, rank));
    }
}

void replay_block_sizes(Replay *replay, Addresses *addresses) {
    const Recording *recording = replay->recording;
    Settings ordinary = recording->settings;
    ordinary.expandable_segments = false; /* only the blocks of ordinary segments need the rules */
    Sizing sizing = {replay, &ordinary, .addresses = addresses};
    rank_addresses(&sizing, addresses);
    sizing.span_edges = span_edges(replay->scratch, &replay->placement->spans);
    update_segments(&sizing, START);
    place_older_blocks(&sizing);
    for (Moment moment = 0; moment < replay->workload->end; moment++) {
        uint32_t owner = recording->owners[moment];
        if (owner == NO_INDEX) {
            continue;
        }
        const Request *request = &replay->workload->requests.items[owner];
        if (request->released == moment) {
            if (sizing.request_at[rank_of(&sizing, owner)] == owner) {
                index_set_remove(&sizing.blocks, rank_of(&sizing, owner));
            }
        } else if (request->born == moment) {
            update_segments(&sizing, moment);
            place_new_block(&sizing, owner, moment);
        }
    }
}
