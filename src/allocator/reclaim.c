#include "allocator/reclaim.h"

#include "allocator/expandable.h"

static void release_segment(Cache *cache, PieceId id) {
    cache_withdraw(cache, id);
    cache_unreserve(cache, id);
    address_give_back(&cache->space, piece_at(cache, id)->address, piece_at(cache, id)->size);
    cache_discard(cache, id);
    cache->segments_released++;
}

/* Lists of spares are walked from the end, since a piece that leaves is replaced by the last. */
void reclaim_pool(Cache *cache, PoolId pool) {
    const IndexVec *spares = &cache->spare[pool_is_private(pool)];
    for (size_t i = spares->count; i-- > 0;) {
        PieceId id = spares->items[i];
        if (!pool_equal(lane_pool(cache, piece_at(cache, id)->lane), pool)) {
            continue;
        }
        if (piece_at(cache, id)->expandable) {
            expandable_unmap(cache, id);
        } else {
            release_segment(cache, id);
        }
    }
}

static bool is_collectable(const Piece *piece) {
    return !piece->expandable && !lane_is_small(piece->lane);
}

/* Releases each whole segment that is at least of the mean age. Returns false if there is none. */
static bool collect_older_half(Cache *cache) {
    const IndexVec *spares = &cache->spare[false];
    int64_t ages = 0;
    int64_t count = 0;
    for (size_t i = 0; i < spares->count; i++) {
        const Piece *piece = piece_at(cache, spares->items[i]);
        if (is_collectable(piece)) {
            ages += cache->searches - piece->free_since;
            count++;
        }
    }
    for (size_t i = spares->count; i-- > 0;) {
        const Piece *piece = piece_at(cache, spares->items[i]);
        if (is_collectable(piece) && (cache->searches - piece->free_since) * count >= ages) {
            release_segment(cache, spares->items[i]);
        }
    }
    return count > 0;
}

void reclaim_garbage(Cache *cache) {
    if (cache->settings.collection_threshold == 0 || cache->cap == NO_LIMIT) {
        return;
    }
    int64_t target = (int64_t)(cache->settings.collection_threshold * (double)cache->cap);
    for (bool has_more = true; has_more && cache->reserved > target;) {
        has_more = collect_older_half(cache);
    }
}

static bool is_whole_segment(const Piece *piece) {
    return !piece->expandable && piece->spare_index != 0;
}

bool reclaim_oversize(Cache *cache, uint32_t lane, int64_t size) {
    int64_t oversize = cache->settings.max_split_size;
    if (oversize == NO_LIMIT) {
        return false;
    }
    const OrderedSet *free = &cache->lanes[lane].free;
    int64_t wanted = max_i64(size, oversize);
    const Ordered *fitting = ordered_from(free, (Ordered){(uint64_t)wanted});
    if (fitting && is_whole_segment(piece_at(cache, fitting->value))) {
        release_segment(cache, fitting->value);
        return true;
    }
    int64_t released = 0;
    Ordered at = {(uint64_t)wanted, 0, 0};
    for (const Ordered *below; released < wanted && (below = ordered_before(free, at)) != NULL &&
                               below->key >= (uint64_t)oversize;) {
        at = *below;
        if (is_whole_segment(piece_at(cache, at.value))) {
            released += (int64_t)at.key;
            release_segment(cache, at.value);
        }
    }
    return released >= wanted;
}
