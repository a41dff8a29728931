#include "workload/holes.h"

HoleMap hole_map_new(Arena *arena, const Placement *placement) {
    return (HoleMap){placement, {.arena = arena}, {.arena = arena}};
}

/* Either mark may be NULL. The size is 0 where no segment lies between them. */
static Ordered hole_of(const HoleMap *map, const Ordered *lower, const Ordered *upper) {
    if (!lower || !upper || lower->tie == MARK_SEGMENT_END || upper->tie == MARK_SEGMENT_START) {
        return (Ordered){0};
    }
    uint64_t filled_to = lower->key;
    if (lower->tie == MARK_BLOCK) {
        filled_to += (uint64_t)map->placement->blocks.items[lower->value].size;
    }
    return (Ordered){(uint64_t)hole_between(filled_to, upper->key), filled_to, lower->value};
}

static void note_hole(HoleMap *map, Ordered hole, bool is_there) {
    if (hole.key > 0) {
        (is_there ? ordered_add : ordered_remove)(&map->holes, hole);
    }
}

/* A mark parts one hole into two. */
static void part_or_join(HoleMap *map, Ordered mark, bool parts) {
    const Ordered *lower = ordered_before(&map->marks, mark);
    const Ordered *upper = ordered_after(&map->marks, mark);
    Ordered whole = hole_of(map, lower, upper);
    Ordered below = hole_of(map, lower, &mark);
    Ordered above = hole_of(map, &mark, upper);
    note_hole(map, whole, !parts);
    note_hole(map, below, parts);
    note_hole(map, above, parts);
}

void hole_map_add(HoleMap *map, Ordered mark) {
    part_or_join(map, mark, true);
    ordered_add(&map->marks, mark);
}

void hole_map_remove(HoleMap *map, Ordered mark) {
    part_or_join(map, mark, false);
    ordered_remove(&map->marks, mark);
}

int64_t largest_hole(const HoleMap *map) {
    const Ordered *largest = ordered_last(&map->holes);
    return largest ? (int64_t)largest->key : 0;
}

int64_t hole_below(const HoleMap *map, Ordered mark) {
    return (int64_t)hole_of(map, ordered_before(&map->marks, mark), &mark).key;
}
