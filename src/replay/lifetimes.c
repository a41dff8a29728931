/* Going forward and calling whatever has no `alloc` older than the trace gives the same start
 * state as undoing the trace, and unlike undoing it still makes sense of a damaged one. */
#include "replay/stages.h"

/* What an address holds: an allocation's index, or one of these. */
#define NEVER_USED NO_INDEX
#define VACATED (NO_INDEX - 1)

typedef struct {
    Arena *arena;
    Arena *scratch;
    History *history;
    Addresses addresses;
    IndexVec tenants;          /* by address id */
    IndexVec lone_completions; /* allocations of which the trace has only a free_completed */
} Pairing;

static uint32_t address_id(Pairing *pairing, uint64_t address) {
    uint32_t id = key_id(&pairing->addresses.ids, address);
    if (id == pairing->tenants.count) {
        VEC_PUSH(pairing->scratch, &pairing->tenants, NEVER_USED);
    }
    return id;
}

static Allocation *tenant_of(const Pairing *pairing, uint32_t id) {
    uint32_t index = pairing->tenants.items[id];
    return index >= VACATED ? NULL : &pairing->history->allocations.items[index];
}

static Allocation *move_in(Pairing *pairing, uint32_t id, Allocation allocation) {
    AllocationVec *allocations = &pairing->history->allocations;
    allocation.freed = NEVER;
    allocation.released = NEVER;
    allocation.older = allocation.born == START;
    pairing->tenants.items[id] = (uint32_t)allocations->count;
    VEC_PUSH(pairing->scratch, &pairing->addresses.of_allocation, id);
    VEC_PUSH(pairing->arena, allocations, allocation);
    return &VEC_LAST(allocations);
}

/* The address turns out to be free by `moment`, though the trace never completed a free. */
static void evict(Pairing *pairing, uint32_t id, Moment moment) {
    Allocation *tenant = tenant_of(pairing, id);
    if (!tenant) {
        return;
    }
    if (tenant->freed == NEVER) {
        tenant->freed = moment;
        pairing->history->gaps.contradictions++;
    } else {
        pairing->history->gaps.lacks_free_completed = true;
    }
    tenant->released = tenant->freed;
    pairing->tenants.items[id] = VACATED;
}

/* A block with no `alloc` is older than the trace, unless its address has been in use since. */
static Moment unlogged_birth(Pairing *pairing, uint32_t id, Moment noticed) {
    if (pairing->tenants.items[id] == NEVER_USED) {
        return START;
    }
    pairing->history->gaps.contradictions++;
    return noticed;
}

static Allocation allocation_from(const Event *event, Moment born) {
    return (Allocation){
        .address = event->address,
        .size = event->size,
        .requested = event->size,
        .born = born,
        .context = event->context,
    };
}

static void request_free(Pairing *pairing, uint32_t id, const Event *event, Moment moment) {
    Allocation *tenant = tenant_of(pairing, id);
    if (!tenant || tenant->freed != NEVER) {
        evict(pairing, id, moment);
        tenant = move_in(pairing, id, allocation_from(event, unlogged_birth(pairing, id, moment)));
    }
    tenant->freed = moment;
}

static void complete_free(Pairing *pairing, uint32_t id, const Event *event, Moment moment) {
    Allocation *tenant = tenant_of(pairing, id);
    if (!tenant) {
        tenant = move_in(pairing, id, allocation_from(event, unlogged_birth(pairing, id, moment)));
        tenant->freed = tenant->born;
        VEC_PUSH(pairing->scratch, &pairing->lone_completions, pairing->tenants.items[id]);
    } else if (tenant->freed == NEVER) {
        tenant->freed = moment;
        pairing->history->gaps.lacks_free_requested = true;
    }
    tenant->released = moment;
}

/* Returns the allocation that the event is about. */
static uint32_t apply_event(Pairing *pairing, const Event *event, Moment moment) {
    Action action = event->action;
    bool requests = action == ACTION_FREE_REQUESTED || action == ACTION_FREE;
    bool completes = action == ACTION_FREE_COMPLETED || action == ACTION_FREE;
    if (action != ACTION_ALLOC && action != ACTION_ANNOTATE && !requests && !completes) {
        return NO_INDEX;
    }
    uint32_t id = address_id(pairing, event->address);
    if (action == ACTION_ALLOC) {
        evict(pairing, id, moment);
        move_in(pairing, id, allocation_from(event, moment))->stack = event->stack;
    }
    if (requests) {
        request_free(pairing, id, event, moment);
    }
    if (completes) {
        complete_free(pairing, id, event, moment);
    }
    uint32_t owner = tenant_of(pairing, id) ? pairing->tenants.items[id] : NO_INDEX;
    if (completes) {
        pairing->tenants.items[id] = VACATED;
    }
    return owner;
}

static bool is_same_block(const Allocation *tenant, const Block *block) {
    return tenant && tenant->requested <= block->size && (block->pending || tenant->freed == NEVER);
}

/* The final blocks are the authority on the end state, and on the sizes of what survives. */
static void match_final_block(Pairing *pairing, const Block *block) {
    History *history = pairing->history;
    Moment end = history_end(history);
    uint32_t id = address_id(pairing, block->address);
    Allocation *tenant = tenant_of(pairing, id);
    if (!is_same_block(tenant, block)) {
        evict(pairing, id, end);
        Allocation unlogged = {
            .address = block->address,
            .requested = block->size,
            .born = unlogged_birth(pairing, id, end),
            .context = block->context,
        };
        tenant = move_in(pairing, id, unlogged);
        tenant->freed = block->pending ? tenant->born : NEVER;
        history->knows[MEASURE_REQUESTED] &= block->requested != UNKNOWN;
    } else if (block->pending && tenant->freed == NEVER) {
        tenant->freed = end;
    }
    tenant->size = block->size;
    tenant->size_known = true;
    tenant->requested = block->requested == UNKNOWN ? tenant->requested : block->requested;
    tenant->stack = tenant->stack ? tenant->stack : block->stack;
    pairing->tenants.items[id] = VACATED;
}

Addresses replay_lifetimes(Arena *arena, Arena *scratch, History *history) {
    const Device *device = history->device;
    Pairing pairing = {arena, scratch, history, .addresses = {.ids = {.arena = scratch}}};
    /* A block usually takes three events. */
    VEC_RESERVE(arena, &history->allocations, device->events.count / 3 + device->blocks.count);
    for (Moment moment = 0; moment < history_end(history); moment++) {
        history->owners[moment] = apply_event(&pairing, &device->events.items[moment], moment);
    }
    for (size_t i = 0; i < device->blocks.count; i++) {
        match_final_block(&pairing, &device->blocks.items[i]);
    }
    for (uint32_t id = 0; id < pairing.tenants.count; id++) {
        evict(&pairing, id, history_end(history));
    }
    /* A lone free_completed was pending at the start, unless requests are not being recorded. */
    for (size_t i = 0; history->gaps.lacks_free_requested && i < pairing.lone_completions.count;
         i++) {
        Allocation *lone = &history->allocations.items[pairing.lone_completions.items[i]];
        lone->freed = lone->released;
    }
    return pairing.addresses;
}
