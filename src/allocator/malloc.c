#include "allocator/malloc.h"

#include "allocator/expandable.h"
#include "allocator/reclaim.h"

static uint32_t lane_for(const Wish *wish) {
    return lane_of(wish->route, is_small_block(wish->rounded));
}

static PieceId take_front(Cache *cache, PieceId id, int64_t rounded) {
    if (id == 0) {
        return 0;
    }
    cache_withdraw(cache, id);
    int64_t hole = piece_at(cache, id)->size;
    int64_t size = block_size_in(&cache->settings, rounded, hole);
    if (size < hole) {
        cache_file(cache, cache_split(cache, id, size), PIECE_FREE);
    }
    return id;
}

static int64_t reach_of(const Cache *cache, PieceId id) {
    const Piece *piece = piece_at(cache, id);
    const Piece *upper = piece_at(cache, piece->upper);
    return piece->size + (upper->state == PIECE_UNMAPPED ? upper->size : 0);
}

/* A piece that could grow is passed over for a larger one that cannot. */
static PieceId pass_over_growing_ends(const Cache *cache, PieceId id) {
    while (piece_at(cache, id)->expandable && reach_of(cache, id) > piece_at(cache, id)->size) {
        PieceId next = cache_next_free(cache, id);
        if (next == 0 || reach_of(cache, next) >= reach_of(cache, id)) {
            break;
        }
        id = next;
    }
    return id;
}

PieceId malloc_from_cache(Cache *cache, const Wish *wish) {
    uint32_t lane = lane_for(wish);
    cache->searches += !lane_is_small(lane) && !pool_is_private(lane_pool(cache, lane));
    const Ordered *smallest =
        ordered_from(&cache->lanes[lane].free, (Ordered){(uint64_t)wish->rounded});
    PieceId id = smallest ? smallest->value : 0;
    if (cache->settings.expandable_segments) {
        id = pass_over_growing_ends(cache, id);
    }
    while (!cache->settings.expandable_segments && piece_at(cache, id)->expandable) {
        id = cache_next_free(cache, id);
    }
    if (id == 0 || is_kept_from(&cache->settings, wish->rounded, piece_at(cache, id)->size)) {
        return 0;
    }
    return take_front(cache, id, wish->rounded);
}

static PieceId add_ordinary_segment(Cache *cache, const Wish *wish, int64_t size) {
    if (!cache_has_room(cache, size)) {
        return 0;
    }
    uint64_t address = wish->recorded_segment.address;
    if (wish->recorded_segment.size == size) {
        address_claim(&cache->space, address, size);
    } else {
        address = address_take(&cache->space, size);
    }
    PieceId id = cache_add_segment(cache, lane_for(wish), address, size, false);
    cache_reserve(cache, id);
    cache_file(cache, id, PIECE_FREE);
    return id;
}

/* The cap is held against a whole segment, even where only pages would be mapped. */
static PieceId grow(Cache *cache, const Wish *wish) {
    int64_t size = segment_size_for(&cache->settings, wish->rounded);
    if (size > cache->cap - cache->reserved) {
        return 0;
    }
    PieceId id =
        cache->settings.expandable_segments
            ? expandable_grow(cache, lane_for(wish), wish->rounded, wish->recorded_segment.address)
            : add_ordinary_segment(cache, wish, size);
    return take_front(cache, id, wish->rounded);
}

/* throw_on_cudamalloc_oom refuses outright what passes the cap and would overfill the device. */
static bool is_refused_outright(const Cache *cache, const Wish *wish) {
    int64_t wanted = cache->reserved + segment_size_for(&cache->settings, wish->rounded);
    return cache->settings.throws_without_retry && wanted <= cache->cap &&
           wanted > cache->device_total;
}

PieceId malloc_from_device(Cache *cache, const Wish *wish) {
    reclaim_garbage(cache);
    if (is_refused_outright(cache, wish)) {
        return 0;
    }
    PieceId id = grow(cache, wish);
    if (id == 0 && reclaim_oversize(cache, lane_for(wish), wish->rounded)) {
        id = grow(cache, wish);
    }
    return id;
}

/* Nothing is released while a graph is captured or a MemPool is in use. */
bool malloc_may_retry(const Cache *cache, const Wish *wish) {
    return !pool_is_private(cache->routes[wish->route].pool) && !is_refused_outright(cache, wish);
}

PieceId malloc_after_emptying(Cache *cache, const Wish *wish) {
    reclaim_pool(cache, (PoolId){0});
    return grow(cache, wish);
}
