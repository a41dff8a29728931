#include "allocator/cache.h"

void cache_init(Cache *cache, Arena *arena, const Workload *workload, const Settings *settings) {
    size_t lanes = workload->routes.count * 2;
    *cache = (Cache){arena,
                     *settings,
                     workload->routes.items,
                     .capacity = NO_LIMIT,
                     .cap = NO_LIMIT,
                     .device_total = NO_LIMIT,
                     .lanes = NEW_ARRAY(arena, CacheLane, lanes),
                     .space = {.gaps = {.arena = arena}},
                     .now = START};
    for (size_t i = 0; i < lanes; i++) {
        cache->lanes[i] = (CacheLane){{.arena = arena}, {.arena = arena}};
    }
    VEC_PUSH(arena, &cache->pieces, (Piece){0});
}

static PieceId add_piece(Cache *cache, Piece piece) {
    if (cache->unused_pieces.count == 0) {
        VEC_PUSH(cache->arena, &cache->pieces, piece);
        return (PieceId)cache->pieces.count - 1;
    }
    PieceId id = cache->unused_pieces.items[--cache->unused_pieces.count];
    *piece_at(cache, id) = piece;
    return id;
}

PieceId cache_add_segment(Cache *cache, uint32_t lane, uint64_t address, int64_t size,
                          bool expandable) {
    uint64_t rank = cache->ties_by_age ? cache->next_rank : address;
    cache->next_rank += (uint64_t)size;
    return add_piece(cache, (Piece){address, size, address, rank, .lane = lane,
                                    .state = PIECE_TAKEN, .expandable = expandable});
}

void cache_discard(Cache *cache, PieceId id) {
    piece_at(cache, id)->state = PIECE_UNUSED;
    VEC_PUSH(cache->arena, &cache->unused_pieces, id);
}

static void link_pieces(Cache *cache, PieceId lower, PieceId upper) {
    if (lower) {
        piece_at(cache, lower)->upper = upper;
    }
    if (upper) {
        piece_at(cache, upper)->lower = lower;
    }
}

PieceId cache_split(Cache *cache, PieceId id, int64_t size) {
    Piece rest = *piece_at(cache, id);
    rest.address += (uint64_t)size;
    rest.size -= size;
    PieceId rest_id = add_piece(cache, rest);
    piece_at(cache, id)->size = size;
    link_pieces(cache, id, rest_id);
    link_pieces(cache, rest_id, rest.upper);
    return rest_id;
}

static Ordered entry_of(const Piece *piece, PieceId id) {
    if (piece->state == PIECE_UNMAPPED) {
        return (Ordered){piece->address, 0, id};
    }
    return (Ordered){(uint64_t)piece->size, piece->base_rank + (piece->address - piece->base), id};
}

static OrderedSet *set_of(Cache *cache, const Piece *piece) {
    CacheLane *lane = &cache->lanes[piece->lane];
    return piece->state == PIECE_UNMAPPED ? &lane->unmapped : &lane->free;
}

static IndexVec *spares_like(Cache *cache, const Piece *piece) {
    return &cache->spare[pool_is_private(lane_pool(cache, piece->lane))];
}

static int64_t private_free_in(const Cache *cache, const Piece *piece) {
    return pool_is_private(lane_pool(cache, piece->lane)) && piece->state == PIECE_FREE
               ? piece->size
               : 0;
}

void cache_withdraw(Cache *cache, PieceId id) {
    Piece *piece = piece_at(cache, id);
    Ordered entry = entry_of(piece, id);
    ordered_remove(set_of(cache, piece), entry);
    cache->private_free -= private_free_in(cache, piece);
    if (piece->spare_index != 0) {
        IndexVec *spares = spares_like(cache, piece);
        PieceId last = spares->items[--spares->count];
        spares->items[piece->spare_index - 1] = last;
        piece_at(cache, last)->spare_index = piece->spare_index;
        piece->spare_index = 0;
    }
    piece->state = PIECE_TAKEN;
}

Placed cache_pages_within(const Cache *cache, const Piece *piece) {
    int64_t page = page_size(&cache->settings, lane_is_small(piece->lane));
    if (piece->size < page) {
        return (Placed){piece->address, 0};
    }
    int64_t offset = (int64_t)(piece->address - piece->base);
    int64_t from = round_up(offset, page);
    return (Placed){piece->base + (uint64_t)from, (offset + piece->size) / page * page - from};
}

static bool is_spare(const Cache *cache, const Piece *piece) {
    return piece->expandable ? cache_pages_within(cache, piece).size > 0
                             : !piece->lower && !piece->upper;
}

static void absorb(Cache *cache, PieceId id, PieceId neighbour) {
    cache_withdraw(cache, neighbour);
    Piece *piece = piece_at(cache, id);
    const Piece *other = piece_at(cache, neighbour);
    piece->size += other->size;
    if (piece->lower == neighbour) {
        piece->address = other->address;
        link_pieces(cache, other->lower, id);
    } else {
        link_pieces(cache, id, other->upper);
    }
    cache_discard(cache, neighbour);
}

void cache_file(Cache *cache, PieceId id, PieceState state) {
    Piece *piece = piece_at(cache, id);
    if (piece_at(cache, piece->lower)->state == state) {
        absorb(cache, id, piece->lower);
    }
    if (piece_at(cache, piece->upper)->state == state) {
        absorb(cache, id, piece->upper);
    }
    piece->state = state;
    piece->free_since = cache->searches;
    cache->private_free += private_free_in(cache, piece);
    ordered_add(set_of(cache, piece), entry_of(piece, id));
    if (state == PIECE_FREE && is_spare(cache, piece)) {
        IndexVec *spares = spares_like(cache, piece);
        VEC_PUSH(cache->arena, spares, id);
        piece->spare_index = (uint32_t)spares->count;
    }
}

PieceId cache_next_free(const Cache *cache, PieceId id) {
    const Piece *piece = piece_at(cache, id);
    const Ordered *next = ordered_after(&cache->lanes[piece->lane].free, entry_of(piece, id));
    return next ? next->value : 0;
}

void cache_reserve(Cache *cache, PieceId id) {
    const Piece *piece = piece_at(cache, id);
    cache->reserved = add_checked(cache->reserved, piece->size);
    cache->peak_reserved = max_i64(cache->peak_reserved, cache->reserved);
    if (cache->spans) {
        Route route = cache->routes[piece->lane / 2];
        Segment segment = {
            piece->address,   piece->size, route.stream, route.pool, lane_is_small(piece->lane),
            piece->expandable};
        span_map_add(cache->spans, segment, cache->now);
    }
}

void cache_unreserve(Cache *cache, PieceId id) {
    const Piece *piece = piece_at(cache, id);
    cache->reserved -= piece->size;
    if (cache->spans) {
        span_map_cut(cache->spans, piece->address, piece->size, cache->now);
    }
}
