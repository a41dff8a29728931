#include "allocator/expandable.h"

/* Stands for the device's memory where that is unknown. */
#define ROOMY_DEVICE (1024 * GIB)

PieceId expandable_reserve(Cache *cache, uint32_t lane, int64_t size, uint64_t base) {
    int64_t total = cache->device_total == NO_LIMIT ? ROOMY_DEVICE : cache->device_total;
    int64_t page = page_size(&cache->settings, lane_is_small(lane));
    int64_t range = round_up(max_i64(total + total / 8, size), page);
    if (base == 0) {
        base = address_take(&cache->space, range);
    } else {
        address_claim(&cache->space, base, range);
    }
    return cache_add_segment(cache, lane, base, range, true);
}

static bool is_available(const Piece *piece) {
    return piece->state == PIECE_FREE || piece->state == PIECE_UNMAPPED;
}

static bool has_range_for(const Cache *cache, PieceId id, int64_t size) {
    for (; size > 0 && is_available(piece_at(cache, id)); id = piece_at(cache, id)->upper) {
        size -= piece_at(cache, id)->size;
    }
    return size <= 0;
}

static PieceId find_start(Cache *cache, uint32_t lane, int64_t size, uint64_t base) {
    const OrderedSet *unmapped = &cache->lanes[lane].unmapped;
    for (const Ordered *at = ordered_from(unmapped, (Ordered){0}); at;
         at = ordered_after(unmapped, *at)) {
        PieceId lower = piece_at(cache, at->value)->lower;
        PieceId start = piece_at(cache, lower)->state == PIECE_FREE ? lower : at->value;
        if (has_range_for(cache, start, size)) {
            return start;
        }
    }
    PieceId range = expandable_reserve(cache, lane, size, base);
    cache_file(cache, range, PIECE_UNMAPPED);
    return range;
}

/* Maps the front of an unmapped piece, which then takes in its free neighbours. */
static bool map_front(Cache *cache, PieceId id, int64_t wanted) {
    const Piece *piece = piece_at(cache, id);
    int64_t page = page_size(&cache->settings, lane_is_small(piece->lane));
    int64_t size = min_i64(round_up(wanted, page), piece->size);
    if (!cache_has_room(cache, size)) {
        return false;
    }
    cache_withdraw(cache, id);
    if (size < piece->size) {
        cache_file(cache, cache_split(cache, id, size), PIECE_UNMAPPED);
    }
    cache_reserve(cache, id);
    cache_file(cache, id, PIECE_FREE);
    return true;
}

PieceId expandable_grow(Cache *cache, uint32_t lane, int64_t size, uint64_t base) {
    PieceId id = find_start(cache, lane, size, base);
    if (piece_at(cache, id)->state == PIECE_UNMAPPED && !map_front(cache, id, size)) {
        return 0;
    }
    while (piece_at(cache, id)->size < size) {
        int64_t missing = size - piece_at(cache, id)->size;
        id = piece_at(cache, id)->upper;
        if (!map_front(cache, id, missing)) {
            return 0;
        }
    }
    return id;
}

void expandable_unmap(Cache *cache, PieceId id) {
    Piece whole = *piece_at(cache, id);
    Placed pages = cache_pages_within(cache, &whole);
    cache_withdraw(cache, id);
    if (pages.address > whole.address) {
        PieceId front = id;
        id = cache_split(cache, front, (int64_t)(pages.address - whole.address));
        cache_file(cache, front, PIECE_FREE);
    }
    if (piece_at(cache, id)->size > pages.size) {
        cache_file(cache, cache_split(cache, id, pages.size), PIECE_FREE);
    }
    cache_unreserve(cache, id);
    cache_file(cache, id, PIECE_UNMAPPED);
    Piece range = *piece_at(cache, id);
    if (!range.lower && !range.upper) {
        cache_withdraw(cache, id);
        cache_discard(cache, id);
    }
}
