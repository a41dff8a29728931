#include "render/text/comparison_leaks.h"

#include "render/text/growth_words.h"
#include "render/text/prose.h"

#include <stdlib.h>

/* Rates within a twentieth of each other differ only by how the batches fell. */
enum { SAME_RATE_FRACTION = 20 };

bool side_leaks(const ComparedSide *side) {
    return side->device && side->device->summary->leaks.count > 0;
}

static const char *rate_of(Arena *arena, const GrowthVec *leaks) {
    return rate_phrase(arena, leaks->items, total_rate(leaks), "step");
}

static const char *both_leak(Arena *arena, const GrowthVec *before, const GrowthVec *after) {
    int64_t change = llabs(total_rate(after) - total_rate(before));
    if (change <= total_rate(before) / SAME_RATE_FRACTION) {
        return arena_printf(arena, "Both runs still leak, at %sthe same rate: %s.",
                            change == 0 ? "" : "about ", rate_of(arena, after));
    }
    return arena_printf(arena, "Both runs still leak: %s before, and %s after.",
                        rate_of(arena, before), rate_of(arena, after));
}

const char *leaks_sentence(Arena *arena, const Comparison *comparison) {
    bool is_after = side_leaks(&comparison->after);
    const ComparedSide *leaking = is_after ? &comparison->after : &comparison->before;
    const ComparedSide *other = is_after ? &comparison->before : &comparison->after;
    if (!side_leaks(leaking)) {
        return NULL;
    }
    const GrowthVec *leaks = &leaking->device->summary->leaks;
    if (side_leaks(other)) {
        return both_leak(arena, &other->device->summary->leaks, leaks);
    }
    bool is_known = other->device && other->device->summary->leaks_known;
    return arena_printf(arena, "The run %s leaks %s, from %s. The run %s %s.",
                        is_after ? "after" : "before", rate_of(arena, leaks),
                        site_phrase(arena, leaks->items[0].site), is_after ? "before" : "after",
                        is_known ? "does not leak" : "has too few steps to tell whether it leaks");
}
