#include "findings/holder_totals.h"

/* A summary stays small, and nobody reads further. */
enum { MOST_HOLDERS = 10 };

bool knows_holders(const DeviceStudy *device) {
    const KnownTensors *known = &device->recording->known;
    for (size_t i = 0; i < known->labels.count; i++) {
        if (known->labels.items[i].holder.path) {
            return true;
        }
    }
    return false;
}

static void add_block(HolderTotal *total, Holder holder, int64_t size) {
    bool are_all_views = total->count == 0 || total->holder.is_small_view;
    holder.is_small_view &= are_all_views;
    holder.keeps_graph |= total->holder.keeps_graph;
    *total = (HolderTotal){holder, total->bytes + size, total->count + 1};
}

HolderTotalVec holder_totals(Arena *arena, const DeviceStudy *device, Moment moment) {
    const KnownTensors *known = &device->recording->known;
    Arena *scratch = arena_new(arena);
    Interner paths = {.arena = scratch};
    HolderTotal *totals = NEW_ARRAY(scratch, HolderTotal, known->labels.count); /* by path */
    int64_t *bytes = NEW_ARRAY(scratch, int64_t, known->labels.count);
    for (size_t i = 0; i < known->labels.count; i++) {
        const TensorLabel *label = &known->labels.items[i];
        uint32_t request = known_request(known, i);
        if (label->holder.path && label->module == 0 &&
            is_allocated_at(request_at(device->run, request), moment)) {
            uint32_t id = intern_text(&paths, label->holder.path);
            add_block(&totals[id], label->holder, block_of(device->run, request).size);
            bytes[id] = totals[id].bytes;
        }
    }
    IndexVec order = rank_largest(scratch, bytes, interner_count(&paths), MOST_HOLDERS);
    HolderTotalVec largest = {0};
    for (size_t i = 0; i < order.count; i++) {
        VEC_PUSH(arena, &largest, totals[order.items[i]]);
    }
    arena_free(scratch);
    return largest;
}
