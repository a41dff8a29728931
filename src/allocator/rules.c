#include "allocator/rules.h"

/* Ascend NPUs add this to every request. */
enum { NPU_PADDING = 32 };

int64_t rounded_size(const AllocatorRules *rules, int64_t requested) {
    int interval = 0;
    while (interval < ROUNDUP_INTERVALS - 1 && requested >= (2 * MIB) << interval) {
        interval++;
    }
    int64_t divisions = rules->roundup_divisions[interval];
    if (divisions <= 1 || (requested - 1) / BLOCK_ALIGNMENT < divisions) {
        return round_up(max_i64(requested, 1), BLOCK_ALIGNMENT);
    }
    int64_t power = BLOCK_ALIGNMENT;
    while (power * 2 <= requested) {
        power *= 2;
    }
    return round_up(requested, max_i64(power / divisions, 1));
}

int64_t large_block_size(const AllocatorRules *rules, int64_t rounded, int64_t hole) {
    bool is_oversize = rules->max_split_size > 0 && rounded >= rules->max_split_size;
    /* An oversize request never splits a block, nor takes one that is far too large. */
    int64_t largest_kept_rest = is_oversize ? LARGE_PAGE - 1 : LARGEST_SMALL_BLOCK;
    return hole - rounded > largest_kept_rest ? rounded : hole;
}

int64_t segment_size_for(int64_t rounded) {
    if (rounded <= LARGEST_SMALL_BLOCK) {
        return SMALL_SEGMENT;
    }
    return rounded < 10 * MIB ? LARGE_PAGE : round_up(rounded, 2 * MIB);
}

int64_t request_padding(const AllocatorRules *rules, const Device *device) {
    int64_t votes = 0;
    for (size_t i = 0; i < device->blocks.count; i++) {
        const Block *block = &device->blocks.items[i];
        if (block->requested != UNKNOWN) {
            votes += block->size == rounded_size(rules, block->requested + NPU_PADDING);
            votes -= block->size == rounded_size(rules, block->requested);
        }
    }
    return votes > 0 ? NPU_PADDING : 0;
}
