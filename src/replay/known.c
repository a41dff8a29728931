/* Finds the request that lay at each sighting's address at its moment. */
#include "base/text.h"
#include "replay/stages.h"

/* What the tensors in a block show of it is a small view if it is at most this part of it. Then a
 * copy would free most of the block. */
enum { SMALL_VIEW_DIVISOR = 2 };

/* The newest request at each address that a sighting has, as time passes. */
typedef struct {
    const Run *run;
    KeyIds addresses;
    uint32_t *tenants; /* by address id: the request plus one, or 0 */
    size_t next;       /* the first request that has not moved in */
} Tenancy;

static void move_in(Tenancy *tenancy, size_t request) {
    uint32_t id = key_lookup(&tenancy->addresses, block_of(tenancy->run, request).address);
    if (id != NO_INDEX) {
        tenancy->tenants[id] = (uint32_t)request + 1;
    }
}

static Tenancy tenancy_at_start(Arena *arena, const Run *run, const Device *device) {
    Tenancy tenancy = {run, {.arena = arena}};
    for (size_t i = 0; i < device->sightings.count; i++) {
        key_id(&tenancy.addresses, device->sightings.items[i].address);
    }
    tenancy.tenants = NEW_ARRAY(arena, uint32_t, tenancy.addresses.keys.count);
    for (size_t i = 0; i < request_count(run); i++) {
        if (request_at(run, i)->born == START) {
            move_in(&tenancy, i);
        }
    }
    return tenancy;
}

/* NO_INDEX if the address was free. Sightings must come in order of time. */
static uint32_t tenant_of(Tenancy *tenancy, const Sighting *sighting) {
    const Run *run = tenancy->run;
    for (; tenancy->next < request_count(run); tenancy->next++) {
        Moment born = request_at(run, tenancy->next)->born;
        if (born > sighting->event) {
            break;
        }
        if (born != START) {
            move_in(tenancy, tenancy->next);
        }
    }
    uint32_t tenant = tenancy->tenants[key_lookup(&tenancy->addresses, sighting->address)];
    bool is_there = tenant != 0 && is_allocated_at(request_at(run, tenant - 1), sighting->event);
    return is_there ? tenant - 1 : NO_INDEX;
}

static ModuleId common_ancestor(const ProgramFacts *facts, ModuleId left, ModuleId right) {
    while (left != right) {
        ModuleId *younger = left > right ? &left : &right;
        *younger = facts->modules.items[*younger].parent;
    }
    return left;
}

static bool is_other_weight(const TensorLabel *known, const TensorLabel *seen) {
    return known->category == seen->category && known->module != 0 &&
           (known->module != seen->module || !known->name || !seen->name ||
            !text_equal(known->name, seen->name));
}

/* A block of many weights or gradients, such as a bucket, belongs to the module that has them all.
 */
static void merge_identity(const ProgramFacts *facts, TensorLabel *known, const TensorLabel *seen,
                           int64_t size) {
    if (seen->module == 0) {
        known->shape = known->module == 0 ? seen->shape : known->shape;
    } else if (shape_bytes(&seen->shape) < size && is_other_weight(known, seen)) {
        known->module = common_ancestor(facts, known->module, seen->module);
        known->name = NULL;
        known->shape = (TensorShape){.element_size = seen->shape.element_size};
    } else {
        known->module = seen->module;
        known->name = seen->name;
        known->shape = seen->shape;
    }
    known->category = seen->category;
    known->holder.is_small_view = false;
}

static void merge_holder(TensorLabel *known, const TensorLabel *seen, int64_t size) {
    known->holder = seen->holder;
    if (known->category == CATEGORY_UNKNOWN && seen->shape.dtype) {
        int64_t viewed = shape_bytes(&seen->shape) + seen->other_views;
        known->shape = seen->shape;
        known->holder.is_small_view = viewed <= size / SMALL_VIEW_DIVISOR;
    }
}

static void merge(Replay *replay, uint32_t request, const TensorLabel *seen, Moment moment) {
    KnownTensors *all = &replay->recording->known;
    uint32_t id = key_id(&all->requests, request);
    if (id == all->labels.count) {
        VEC_PUSH(replay->arena, &all->labels,
                 (TensorLabel){.category = CATEGORY_UNKNOWN, .shape = seen->shape});
    }
    TensorLabel *known = &all->labels.items[id];
    int64_t size = replay->workload->requests.items[request].size;
    known->is_saved |= seen->is_saved;
    if (seen->category != CATEGORY_UNKNOWN) {
        merge_identity(&replay->recording->snapshot->facts, known, seen, size);
    }
    if (seen->holder.path) {
        merge_holder(known, seen, size);
        known->held_at = moment;
    }
}

/* A history that has wrapped lacks the stacks of its oldest blocks. One of the same size in the
 * same holder as a later block is taken to come from the same line. */
static void restore_stacks(Replay *replay) {
    const KnownTensors *known = &replay->recording->known;
    Interner paths = {.arena = replay->scratch};
    Interner kinds = {.arena = replay->scratch};
    StackId *stacks = NEW_ARRAY(replay->scratch, StackId, known->labels.count); /* by kind */
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < known->labels.count; i++) {
            const Holder *holder = &known->labels.items[i].holder;
            Request *request = &replay->workload->requests.items[known_request(known, i)];
            if (!holder->path || holder->keeps_graph || holder->is_traceback) {
                continue;
            }
            int64_t kind[] = {intern_text(&paths, holder->path), request->size};
            StackId *stack = &stacks[intern(&kinds, kind, sizeof kind)];
            if (!request->older) {
                *stack = request->stack;
            } else if (pass == 1 && request->stack == 0) {
                request->stack = *stack;
            }
        }
    }
}

void replay_sightings(Replay *replay) {
    const Device *device = replay->recording->device;
    const Run *run = &replay->recording->run;
    replay->recording->known.requests.arena = replay->arena;
    if (device->sightings.count == 0) {
        return;
    }
    KeyedVec order = {0};
    for (uint32_t i = 0; i < device->sightings.count; i++) {
        VEC_PUSH(replay->scratch, &order,
                 (Keyed){(uint64_t)(device->sightings.items[i].event + 1), i});
    }
    keyed_sort(replay->scratch, &order);
    Tenancy tenancy = tenancy_at_start(replay->scratch, run, device);
    for (size_t i = 0; i < order.count; i++) {
        const Sighting *sighting = &device->sightings.items[order.items[i].index];
        const TensorLabel *label = &device->labels.items[sighting->label];
        uint32_t request = tenant_of(&tenancy, sighting);
        /* Another block may have taken the address before the history began. */
        if (request != NO_INDEX &&
            (!sighting->is_stale || shape_bytes(&label->shape) == request_at(run, request)->size)) {
            merge(replay, request, label, sighting->event);
        }
    }
    restore_stacks(replay);
}
