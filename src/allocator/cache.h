/* The state of the simulated allocator: segments as chains of pieces, and the free ones in order.
 * malloc.c, expandable.c and reclaim.c work on it. */
#ifndef SNAPVIZ_ALLOCATOR_CACHE_H
#define SNAPVIZ_ALLOCATOR_CACHE_H

#include "allocator/address_space.h"
#include "allocator/rules.h"
#include "workload/span_map.h"
#include "workload/workload.h"

typedef uint32_t PieceId; /* 0 is none */

typedef enum {
    PIECE_UNUSED,
    PIECE_FREE,
    PIECE_TAKEN,
    PIECE_UNMAPPED,
} PieceState;

/* What PyTorch calls a block, in any state. */
typedef struct {
    uint64_t address;
    int64_t size;
    uint64_t base;      /* the address of its segment */
    uint64_t base_rank; /* where its segment stands when sizes tie */
    int64_t free_since; /* by the count of searches */
    PieceId lower;
    PieceId upper;
    uint32_t lane;
    uint32_t spare_index; /* its place in a list of spare pieces, plus one */
    PieceState state;
    bool expandable;
} Piece;

/* One size class of one route. A request is served from one lane only. */
typedef struct {
    OrderedSet free;     /* by size, then rank */
    OrderedSet unmapped; /* by address */
} CacheLane;

typedef struct {
    Arena *arena;
    Settings settings;
    const Route *routes;
    bool ties_by_age; /* as from PyTorch 2.13; before, ties go by address */
    int64_t capacity; /* each of these three may be NO_LIMIT */
    int64_t cap;
    int64_t device_total;

    VEC(Piece) pieces;
    IndexVec unused_pieces;
    CacheLane *lanes;
    /* Free pieces that could go back to the device: of the default pools, and of private ones. */
    IndexVec spare[2];
    AddressSpace space;
    uint64_t next_rank;
    int64_t searches; /* of the default large pool */
    int64_t segments_released;
    int64_t reserved;
    int64_t peak_reserved;
    int64_t private_free; /* which other requests can neither use nor have released */

    Moment now;
    SpanMap *spans; /* NULL unless they are wanted */
} Cache;

void cache_init(Cache *cache, Arena *arena, const Workload *workload, const Settings *settings);

static inline uint32_t lane_of(uint32_t route, bool small) {
    return route * 2 + small;
}

static inline bool lane_is_small(uint32_t lane) {
    return lane % 2 == 1;
}

static inline PoolId lane_pool(const Cache *cache, uint32_t lane) {
    return cache->routes[lane / 2].pool;
}

/* The pointer lasts until a piece is made. */
static inline Piece *piece_at(const Cache *cache, PieceId id) {
    return &cache->pieces.items[id];
}

/* A new segment of one piece, which is in no set yet. */
PieceId cache_add_segment(Cache *cache, uint32_t lane, uint64_t address, int64_t size,
                          bool expandable);
void cache_discard(Cache *cache, PieceId id);
/* Leaves `size` bytes in a piece that is in no set, and returns the rest as a new one. */
PieceId cache_split(Cache *cache, PieceId id, int64_t size);
/* Makes a piece free or unmapped, joins it with neighbours of that state, and files it in its set.
 */
void cache_file(Cache *cache, PieceId id, PieceState state);
/* Takes it out of its set. */
void cache_withdraw(Cache *cache, PieceId id);
/* The next in its lane's order of free pieces. */
PieceId cache_next_free(const Cache *cache, PieceId id);

/* The whole pages inside a piece of an expandable segment. */
Placed cache_pages_within(const Cache *cache, const Piece *piece);

static inline bool cache_has_room(const Cache *cache, int64_t size) {
    return size <= cache->capacity - cache->reserved;
}

/* Counts a piece's bytes as taken from the device, or as given back. */
void cache_reserve(Cache *cache, PieceId id);
void cache_unreserve(Cache *cache, PieceId id);

#endif
