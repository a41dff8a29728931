/* Going forward and calling whatever has no `alloc` older than the trace gives the same start
 * state as undoing the trace, and unlike undoing it still makes sense of a damaged one. */
#include "replay/stages.h"

/* What an address holds: a request's index, or one of these. */
#define NEVER_USED NO_INDEX
#define VACATED (NO_INDEX - 1)

typedef struct {
    Replay *replay;
    Gaps *gaps;
    Addresses addresses;
    IndexVec tenants;          /* by address id */
    IndexVec lone_completions; /* requests of which the trace has only a free_completed */
} Pairing;

static uint32_t address_id(Pairing *pairing, uint64_t address) {
    uint32_t id = key_id(&pairing->addresses.ids, address);
    if (id == pairing->tenants.count) {
        VEC_PUSH(pairing->replay->scratch, &pairing->tenants, NEVER_USED);
    }
    return id;
}

static Request *tenant_of(const Pairing *pairing, uint32_t id) {
    uint32_t index = pairing->tenants.items[id];
    return index >= VACATED ? NULL : &pairing->replay->workload->requests.items[index];
}

static Request *move_in(Pairing *pairing, uint32_t id, int64_t size, ContextId context,
                        Moment born) {
    pairing->tenants.items[id] = (uint32_t)pairing->replay->workload->requests.count;
    VEC_PUSH(pairing->replay->scratch, &pairing->addresses.of_request, id);
    return replay_add(pairing->replay, size, context, born, pairing->addresses.ids.keys.items[id]);
}

/* The address turns out to be free by `moment`, though the trace never completed a free. */
static void evict(Pairing *pairing, uint32_t id, Moment moment) {
    Request *tenant = tenant_of(pairing, id);
    if (!tenant) {
        return;
    }
    if (tenant->freed == NEVER) {
        tenant->freed = moment;
        pairing->gaps->contradictions++;
    } else {
        pairing->gaps->lacks_free_completed = true;
    }
    tenant->released = tenant->freed;
    pairing->tenants.items[id] = VACATED;
}

/* A block with no `alloc` is older than the trace, unless its address has been in use since. */
static Request *move_in_unlogged(Pairing *pairing, uint32_t id, int64_t size, ContextId context,
                                 Moment noticed) {
    bool is_older = pairing->tenants.items[id] == NEVER_USED;
    pairing->gaps->contradictions += !is_older;
    return move_in(pairing, id, size, context, is_older ? START : noticed);
}

static void request_free(Pairing *pairing, uint32_t id, const Event *event, Moment moment) {
    Request *tenant = tenant_of(pairing, id);
    if (!tenant || tenant->freed != NEVER) {
        evict(pairing, id, moment);
        tenant = move_in_unlogged(pairing, id, event->size, event->context, moment);
    }
    tenant->freed = moment;
}

static void complete_free(Pairing *pairing, uint32_t id, const Event *event, Moment moment) {
    Request *tenant = tenant_of(pairing, id);
    if (!tenant) {
        tenant = move_in_unlogged(pairing, id, event->size, event->context, moment);
        tenant->freed = tenant->born;
        VEC_PUSH(pairing->replay->scratch, &pairing->lone_completions, pairing->tenants.items[id]);
    } else if (tenant->freed == NEVER) {
        tenant->freed = moment;
        pairing->gaps->lacks_free_requested = true;
    }
    tenant->released = moment;
}

/* Returns the request that the event is about. */
static uint32_t apply_event(Pairing *pairing, const Event *event, Moment moment) {
    Action action = event->action;
    bool requests = action == ACTION_FREE_REQUESTED || action == ACTION_FREE;
    bool completes = action == ACTION_FREE_COMPLETED || action == ACTION_FREE;
    if (action != ACTION_ALLOC && action != ACTION_ANNOTATE && !requests && !completes) {
        VEC_PUSH(pairing->replay->scratch, &pairing->replay->other_events, moment);
        return NO_INDEX;
    }
    uint32_t id = pairing->replay->recording->device->events.stored[moment].address;
    if (action == ACTION_ALLOC) {
        evict(pairing, id, moment);
        move_in(pairing, id, event->size, event->context, moment)->stack = event->stack;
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

static bool is_same_block(const Request *tenant, const Block *block) {
    return tenant && tenant->size <= block->size && (block->pending || tenant->freed == NEVER);
}

/* The final blocks are the authority on the end state, and on the sizes of what survives. */
static void match_final_block(Pairing *pairing, const Block *block) {
    Run *run = &pairing->replay->recording->run;
    Moment end = run->workload.end;
    uint32_t id = address_id(pairing, block->address);
    Request *tenant = tenant_of(pairing, id);
    if (!is_same_block(tenant, block)) {
        evict(pairing, id, end);
        tenant = move_in_unlogged(pairing, id, block->size, block->context, end);
        tenant->freed = block->pending ? tenant->born : NEVER;
        run->knows[MEASURE_REQUESTED] &= block->requested != UNKNOWN;
    } else if (block->pending && tenant->freed == NEVER) {
        tenant->freed = end;
    }
    run->placement.blocks.items[pairing->tenants.items[id]].size = block->size;
    tenant->size = block->requested == UNKNOWN ? tenant->size : block->requested;
    tenant->stack = tenant->stack ? tenant->stack : block->stack;
    pairing->tenants.items[id] = VACATED;
}

Addresses replay_lifetimes(Replay *replay) {
    Recording *recording = replay->recording;
    const Device *device = recording->device;
    Workload *workload = replay->workload;
    Pairing pairing = {replay, &recording->gaps, .addresses = {.ids = {.arena = replay->scratch}}};
    /* The trace's own ids stay valid, since its addresses come first and in its order. */
    for (size_t i = 0; i < device->events.addresses.count; i++) {
        address_id(&pairing, device->events.addresses.items[i]);
    }
    /* A block usually takes three events. */
    size_t expected = device->events.count / 3 + device->blocks.count;
    VEC_RESERVE(replay->arena, &workload->requests, expected);
    VEC_RESERVE(replay->arena, &replay->placement->blocks, expected);
    for (Moment moment = 0; moment < workload->end; moment++) {
        Event event = recorded_event(recording, moment);
        recording->owners[moment] = apply_event(&pairing, &event, moment);
    }
    for (size_t i = 0; i < device->blocks.count; i++) {
        match_final_block(&pairing, &device->blocks.items[i]);
    }
    for (uint32_t id = 0; id < pairing.tenants.count; id++) {
        evict(&pairing, id, workload->end);
    }
    /* A lone free_completed was pending at the start, unless requests are not being recorded. */
    for (size_t i = 0; pairing.gaps->lacks_free_requested && i < pairing.lone_completions.count;
         i++) {
        Request *lone = &workload->requests.items[pairing.lone_completions.items[i]];
        lone->freed = lone->released;
    }
    return pairing.addresses;
}
