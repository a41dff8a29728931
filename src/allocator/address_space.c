#include "allocator/address_space.h"

#define TOP_ADDRESS ((uint64_t)1 << 62)

/* Looking further would cost time for every segment, to settle only a tie. */
enum { MOST_GAPS_TRIED = 256 };

static void add_gap(AddressSpace *space, uint64_t from, uint64_t to) {
    if (from < to) {
        ordered_add(&space->gaps, (Ordered){from, to, 0});
    }
}

void address_claim(AddressSpace *space, uint64_t address, int64_t size) {
    uint64_t end = address + (uint64_t)size;
    for (const Ordered *found;
         (found = ordered_before(&space->gaps, (Ordered){end})) != NULL && found->tie > address;) {
        Ordered gap = *found;
        ordered_remove(&space->gaps, gap);
        add_gap(space, gap.key, address);
        add_gap(space, end, gap.tie);
    }
    if (space->floor == 0 || address < space->floor) {
        space->floor = address;
    }
}

static const Ordered *highest_gap_for(const AddressSpace *space, int64_t size) {
    size_t untried = MOST_GAPS_TRIED;
    for (OrderedRow row = ordered_row_before(&space->gaps, (Ordered){UINT64_MAX});
         row.count > 0 && untried > 0; row = ordered_row_before(&space->gaps, row.items[0])) {
        for (size_t i = row.count; i > 0 && untried > 0; i--, untried--) {
            const Ordered *gap = &row.items[i - 1];
            if (gap->tie - gap->key >= (uint64_t)size) {
                return gap;
            }
        }
    }
    return NULL;
}

uint64_t address_take(AddressSpace *space, int64_t size) {
    const Ordered *gap = highest_gap_for(space, size);
    uint64_t floor = space->floor > (uint64_t)size ? space->floor : TOP_ADDRESS;
    uint64_t address = (gap ? gap->tie : floor) - (uint64_t)size;
    if (gap) {
        address_claim(space, address, size);
    } else {
        space->floor = address;
    }
    return address;
}

void address_give_back(AddressSpace *space, uint64_t address, int64_t size) {
    uint64_t end = address + (uint64_t)size;
    const Ordered *above = ordered_from(&space->gaps, (Ordered){end});
    if (above && above->key == end) {
        end = above->tie;
        ordered_remove(&space->gaps, *above);
    }
    const Ordered *below = ordered_before(&space->gaps, (Ordered){address});
    if (below && below->tie == address) {
        address = below->key;
        ordered_remove(&space->gaps, *below);
    }
    if (address == space->floor) {
        space->floor = end;
    } else {
        add_gap(space, address, end);
    }
}
