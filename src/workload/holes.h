/* The free stretches of a placement's segments. */
#ifndef SNAPVIZ_WORKLOAD_HOLES_H
#define SNAPVIZ_WORKLOAD_HOLES_H

#include "base/ordered_set.h"
#include "workload/placement.h"

/* The one measure of a hole: from where memory is filled up to, to where it is filled again. Blocks
 * overlap only in a damaged file, and leave none then. */
static inline int64_t hole_between(uint64_t filled_to, uint64_t filled_from) {
    return filled_from > filled_to ? (int64_t)min_size(filled_from - filled_to, MAX_SIZE) : 0;
}

/* In the order in which they come at one address. */
typedef enum {
    MARK_SEGMENT_END,
    MARK_SEGMENT_START,
    MARK_BLOCK,
} MarkKind;

/* Keeps the holes known while blocks and segments come and go, in any order. A mark's key is its
 * address, its tie a MarkKind and its value a request or a span. */
typedef struct {
    const Placement *placement;
    OrderedSet marks;
    OrderedSet holes; /* by size, then address */
} HoleMap;

HoleMap hole_map_new(Arena *arena, const Placement *placement);
void hole_map_add(HoleMap *map, Ordered mark);
void hole_map_remove(HoleMap *map, Ordered mark);
int64_t largest_hole(const HoleMap *map);
/* The hole that ends at a mark. */
int64_t hole_below(const HoleMap *map, Ordered mark);

static inline Ordered block_mark(const Placement *placement, uint32_t request) {
    return (Ordered){placement->blocks.items[request].address, MARK_BLOCK, request};
}

static inline Ordered span_mark(const Placement *placement, uint32_t span, MarkKind kind) {
    const Segment *segment = &placement->spans.items[span].segment;
    return (Ordered){kind == MARK_SEGMENT_START ? segment->address : segment_end(segment), kind,
                     span};
}

#endif
