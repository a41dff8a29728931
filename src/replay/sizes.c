/* A large block keeps the rest of its hole if that is too small to split off, so its size depends
 * on where the next live block was. Every address is known in advance, so addresses are replaced by
 * their ranks and "the next live block" is a lookup in a bitmap. */
#include "allocator/rules.h"
#include "base/index_set.h"
#include "replay/stages.h"

typedef struct {
    Arena *arena;
    History *history;
    const AllocatorRules *rules;
    int64_t padding;

    const Addresses *addresses;
    uint32_t *rank_of_id;
    uint64_t *address_at; /* by rank */
    uint32_t *span_ids;   /* address ids, by span */

    IndexSet blocks;
    uint32_t *block_at; /* allocations, by rank */
    IndexSet segments;  /* ordinary ones only */
    uint64_t *segment_end_at;
    KeyedVec span_changes;
    size_t next_span_change;
} Sizing;

static void rank_addresses(Sizing *sizing, Arena *scratch, Addresses *addresses) {
    const SpanVec *spans = &sizing->history->spans;
    sizing->span_ids = NEW_ARRAY(scratch, uint32_t, spans->count);
    for (size_t i = 0; i < spans->count; i++) {
        sizing->span_ids[i] = key_id(&addresses->ids, spans->items[i].segment.address);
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
    sizing->block_at = NEW_ARRAY(scratch, uint32_t, count);
    sizing->segments = index_set_new(scratch, count);
    sizing->segment_end_at = NEW_ARRAY(scratch, uint64_t, count);
}

static uint32_t rank_of(const Sizing *sizing, uint32_t allocation) {
    return sizing->rank_of_id[sizing->addresses->of_allocation.items[allocation]];
}

static Allocation *block_at(const Sizing *sizing, uint32_t rank) {
    return &sizing->history->allocations.items[sizing->block_at[rank]];
}

static void update_segments(Sizing *sizing, Moment moment) {
    for (; sizing->next_span_change < sizing->span_changes.count; sizing->next_span_change++) {
        Keyed change = sizing->span_changes.items[sizing->next_span_change];
        if (change_moment(change) > moment) {
            return;
        }
        const Segment *segment = &sizing->history->spans.items[change.index].segment;
        uint32_t rank = sizing->rank_of_id[sizing->span_ids[change.index]];
        if (change_opens(change) && !segment->expandable) {
            index_set_add(&sizing->segments, rank);
            sizing->segment_end_at[rank] = segment_end(segment);
        } else if (!segment->expandable) {
            index_set_remove(&sizing->segments, rank);
        }
    }
}

/* The end of the ordinary segment around this address, or 0 if there is none. */
static uint64_t segment_end_around(const Sizing *sizing, uint32_t rank) {
    uint32_t start = index_set_up_to(&sizing->segments, rank);
    if (start == NO_INDEX || sizing->segment_end_at[start] <= sizing->address_at[rank]) {
        return 0;
    }
    return sizing->segment_end_at[start];
}

static int64_t distance(uint64_t from, uint64_t to) {
    return to - from > (uint64_t)MAX_SIZE ? MAX_SIZE : (int64_t)(to - from);
}

static void size_block(Sizing *sizing, uint32_t rank) {
    Allocation *block = block_at(sizing, rank);
    if (block->size_known) {
        return;
    }
    uint32_t next = index_set_after(&sizing->blocks, rank);
    int64_t hole =
        distance(block->address, next == NO_INDEX ? UINT64_MAX : sizing->address_at[next]);
    int64_t size = rounded_size(sizing->rules, block->requested + sizing->padding);
    uint64_t end = size > LARGEST_SMALL_BLOCK ? segment_end_around(sizing, rank) : 0;
    if (end != 0) {
        hole = min_i64(hole, distance(block->address, end));
        size = large_block_size(sizing->rules, size, hole);
    }
    block->size = max_i64(min_i64(size, hole), block->requested);
}

/* Something else was put where this block is, so the trace lacks an event. */
static void evict(Sizing *sizing, uint32_t rank, Moment moment) {
    History *history = sizing->history;
    Allocation *block = block_at(sizing, rank);
    Allocation original = *block;
    history->gaps.contradictions++;
    index_set_remove(&sizing->blocks, rank);
    bool survives = original.released == NEVER;
    Moment gone = survives && original.older ? START : moment;
    block->freed = (Moment)min_i64(block->freed, gone);
    block->released = gone;
    if (survives) {
        /* It is among the final blocks, so it must have come after the trace. */
        original.born = history_end(history);
        original.freed = original.freed == NEVER ? NEVER : original.born;
        VEC_PUSH(sizing->arena, &history->allocations, original);
    }
}

/* A new block starts where the one below it ends. That corrects a size that had to be guessed,
 * such as that of a block which is older than the trace and freed in it. */
static void meet_lower_neighbour(Sizing *sizing, uint32_t rank, Moment moment) {
    uint32_t lower_rank = index_set_up_to(&sizing->blocks, rank);
    if (lower_rank == NO_INDEX) {
        return;
    }
    Allocation *lower = block_at(sizing, lower_rank);
    int64_t room = distance(lower->address, sizing->address_at[rank]);
    if (room == lower->size) {
        return;
    }
    if (room < lower->requested || lower_rank == rank) {
        evict(sizing, lower_rank, moment);
        return;
    }
    bool may_have_kept_rest = lower->older && lower->size > LARGEST_SMALL_BLOCK &&
                              room - lower->size <= LARGEST_SMALL_BLOCK &&
                              segment_end_around(sizing, lower_rank) > sizing->address_at[rank];
    if (!lower->size_known && (room < lower->size || may_have_kept_rest)) {
        lower->size = room;
    }
}

static void occupy(Sizing *sizing, uint32_t allocation) {
    uint32_t rank = rank_of(sizing, allocation);
    index_set_add(&sizing->blocks, rank);
    sizing->block_at[rank] = allocation;
}

static void place_new_block(Sizing *sizing, uint32_t allocation, Moment moment) {
    uint32_t rank = rank_of(sizing, allocation);
    meet_lower_neighbour(sizing, rank, moment);
    const Allocation *block = &sizing->history->allocations.items[allocation];
    uint64_t end = block->address + (uint64_t)block->requested;
    uint32_t next;
    while ((next = index_set_after(&sizing->blocks, rank)) != NO_INDEX &&
           sizing->address_at[next] < end) {
        evict(sizing, next, moment);
    }
    occupy(sizing, allocation);
    size_block(sizing, rank);
}

static void place_older_blocks(Sizing *sizing, Arena *scratch) {
    const AllocationVec *allocations = &sizing->history->allocations;
    IndexVec older = {0};
    for (uint32_t i = 0; i < allocations->count; i++) {
        if (allocations->items[i].older) {
            occupy(sizing, i);
            VEC_PUSH(scratch, &older, i);
        }
    }
    for (size_t i = 0; i < older.count; i++) {
        size_block(sizing, rank_of(sizing, older.items[i]));
    }
}

void replay_block_sizes(Arena *arena, Arena *scratch, History *history, Addresses *addresses) {
    const AllocatorRules *rules = &history->snapshot->rules;
    Sizing sizing = {arena, history, rules, request_padding(rules, history->device),
                     .addresses = addresses};
    rank_addresses(&sizing, scratch, addresses);
    sizing.span_changes = span_changes(scratch, &history->spans);
    update_segments(&sizing, START);
    place_older_blocks(&sizing, scratch);
    for (Moment moment = 0; moment < history_end(history); moment++) {
        uint32_t owner = history->owners[moment];
        if (owner == NO_INDEX) {
            continue;
        }
        const Allocation *block = &history->allocations.items[owner];
        if (block->released == moment) {
            if (sizing.block_at[rank_of(&sizing, owner)] == owner) {
                index_set_remove(&sizing.blocks, rank_of(&sizing, owner));
            }
        } else if (block->born == moment) {
            update_segments(&sizing, moment);
            place_new_block(&sizing, owner, moment);
        }
    }
}
