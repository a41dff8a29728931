#include "base/ranking.h"

#include "base/numbers.h"

#include <stdbool.h>
#include <string.h>

enum { RADIX_BITS = 8, RADIX = 1 << RADIX_BITS };

static void distribute(const Keyed *from, Keyed *to, size_t count, int shift) {
    size_t starts[RADIX + 1] = {0};
    for (size_t i = 0; i < count; i++) {
        starts[(from[i].key >> shift) % RADIX + 1]++;
    }
    for (size_t digit = 1; digit < RADIX; digit++) {
        starts[digit] += starts[digit - 1];
    }
    for (size_t i = 0; i < count; i++) {
        to[starts[(from[i].key >> shift) % RADIX]++] = from[i];
    }
}

void keyed_sort(Arena *arena, KeyedVec *items) {
    uint64_t varying_bits = 0;
    for (size_t i = 1; i < items->count; i++) {
        varying_bits |= items->items[i].key ^ items->items[0].key;
    }
    if (varying_bits == 0) {
        return;
    }
    Arena *scratch = arena_new(arena);
    Keyed *from = items->items;
    Keyed *to = NEW_ARRAY(scratch, Keyed, items->count);
    for (int shift = 0; shift < 64; shift += RADIX_BITS) {
        if ((varying_bits >> shift) % RADIX != 0) {
            distribute(from, to, items->count, shift);
            Keyed *sorted = to;
            to = from;
            from = sorted;
        }
    }
    if (from != items->items) {
        memcpy(items->items, from, items->count * sizeof *from);
    }
    arena_free(scratch);
}

size_t keyed_lower_bound(const KeyedVec *items, uint64_t key) {
    size_t low = 0;
    size_t high = items->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (items->items[middle].key < key) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

/* A weight that at least `limit` weights reach and few more do, so that only those need sorting.
 * It is found a few leading bits at a time, with a histogram. */
static int64_t cutoff_weight(const int64_t *weights, size_t count, size_t limit) {
    int64_t low = 1;
    int64_t high = 0;
    for (size_t i = 0; i < count; i++) {
        high = max_i64(high, weights[i]);
    }
    size_t candidates = count;
    size_t above = 0;
    while (candidates / 2 > limit && high > low) {
        int shift = 0;
        while ((high - low) >> shift >= RADIX) {
            shift++;
        }
        size_t histogram[RADIX] = {0};
        for (size_t i = 0; i < count; i++) {
            if (weights[i] >= low && weights[i] <= high) {
                histogram[(weights[i] - low) >> shift]++;
            }
        }
        int64_t bin = RADIX - 1;
        while (bin > 0 && above + histogram[bin] < limit) {
            above += histogram[bin--];
        }
        candidates = above + histogram[bin];
        low += bin << shift;
        high = low + min_i64(high - low, ((int64_t)1 << shift) - 1);
    }
    return low;
}

IndexVec rank_largest(Arena *arena, const int64_t *weights, size_t count, size_t limit) {
    Arena *scratch = arena_new(arena);
    int64_t cutoff = cutoff_weight(weights, count, limit);
    KeyedVec heavy = {0};
    for (size_t i = 0; i < count; i++) {
        if (weights[i] >= cutoff) {
            VEC_PUSH(scratch, &heavy, (Keyed){~(uint64_t)weights[i], (uint32_t)i});
        }
    }
    keyed_sort(scratch, &heavy);
    IndexVec ranked = {0};
    for (size_t i = 0; i < min_size(heavy.count, limit); i++) {
        VEC_PUSH(arena, &ranked, heavy.items[i].index);
    }
    arena_free(scratch);
    return ranked;
}

IndexVec select_largest(Arena *arena, const int64_t *weights, size_t count, size_t limit) {
    Arena *scratch = arena_new(arena);
    bool *is_ranked = NEW_ARRAY(scratch, bool, count);
    IndexVec ranked = count > limit ? rank_largest(scratch, weights, count, limit) : (IndexVec){0};
    for (size_t i = 0; i < ranked.count; i++) {
        is_ranked[ranked.items[i]] = true;
    }
    IndexVec selected = {0};
    for (uint32_t i = 0; i < count; i++) {
        if (count > limit ? is_ranked[i] : weights[i] > 0) {
            VEC_PUSH(arena, &selected, i);
        }
    }
    arena_free(scratch);
    return selected;
}
