#include "base/index_set.h"

#include "base/numbers.h"

static uint64_t bit(uint32_t index) {
    return (uint64_t)1 << index % 64;
}

static uint32_t lowest_bit(uint64_t word) {
    return highest_bit(word & (~word + 1));
}

IndexSet index_set_new(Arena *arena, size_t bound) {
    IndexSet set = {0};
    size_t words = bound;
    do {
        words = words / 64 + 1;
        set.levels[set.level_count++] = NEW_ARRAY(arena, uint64_t, words);
    } while (words > 1);
    return set;
}

void index_set_add(IndexSet *set, uint32_t index) {
    for (int level = 0; level < set->level_count; level++, index /= 64) {
        set->levels[level][index / 64] |= bit(index);
    }
}

void index_set_remove(IndexSet *set, uint32_t index) {
    for (int level = 0; level < set->level_count; level++, index /= 64) {
        set->levels[level][index / 64] &= ~bit(index);
        if (set->levels[level][index / 64] != 0) {
            return;
        }
    }
}

uint32_t index_set_after(const IndexSet *set, uint32_t index) {
    for (int level = 0; level < set->level_count; level++, index /= 64) {
        uint64_t above = set->levels[level][index / 64] & ~(bit(index) | (bit(index) - 1));
        if (above != 0) {
            index = index / 64 * 64 + lowest_bit(above);
            while (level-- > 0) {
                index = index * 64 + lowest_bit(set->levels[level][index]);
            }
            return index;
        }
    }
    return NO_INDEX;
}

uint32_t index_set_up_to(const IndexSet *set, uint32_t index) {
    if (set->levels[0][index / 64] & bit(index)) {
        return index;
    }
    for (int level = 0; level < set->level_count; level++, index /= 64) {
        uint64_t below = set->levels[level][index / 64] & (bit(index) - 1);
        if (below != 0) {
            index = index / 64 * 64 + highest_bit(below);
            while (level-- > 0) {
                index = index * 64 + highest_bit(set->levels[level][index]);
            }
            return index;
        }
    }
    return NO_INDEX;
}
