#include "allocator/rules.h"

/* Ascend NPUs add this to every request. */
enum { NPU_PADDING = 32 };

int roundup_interval(int64_t size) {
    return (int)min_i64(highest_bit((uint64_t)max_i64(size / MIB, 1)), ROUNDUP_INTERVALS - 1);
}

int64_t rounded_size(const Settings *settings, int64_t requested) {
    requested += settings->padding;
    int64_t divisions = settings->divisions[roundup_interval(requested)];
    if (divisions <= 1 || (requested - 1) / BLOCK_ALIGNMENT < divisions) {
        return round_up(max_i64(requested, 1), BLOCK_ALIGNMENT);
    }
    int64_t power = (int64_t)1 << highest_bit((uint64_t)requested);
    return round_up(requested, max_i64(power / divisions, 1));
}

bool is_kept_from(const Settings *settings, int64_t rounded, int64_t hole) {
    return rounded < settings->max_split_size ? hole >= settings->max_split_size
                                              : hole >= rounded + settings->max_non_split_rounding;
}

int64_t block_size_in(const Settings *settings, int64_t rounded, int64_t hole) {
    int64_t rest = hole - rounded;
    bool splits = is_small_block(rounded) || settings->expandable_segments
                      ? rest >= BLOCK_ALIGNMENT
                      : rounded < settings->max_split_size && rest > LARGEST_SMALL_BLOCK;
    return splits ? rounded : hole;
}

int64_t segment_size_for(const Settings *settings, int64_t rounded) {
    if (is_small_block(rounded)) {
        return SMALL_SEGMENT;
    }
    return rounded < SMALLEST_OWN_SEGMENT ? settings->large_segment_size
                                          : round_up(rounded, 2 * MIB);
}

int64_t page_size(const Settings *settings, bool small) {
    return small ? SMALL_SEGMENT : settings->large_segment_size;
}

int64_t request_padding(const Settings *unpadded, const Device *device) {
    int64_t votes = 0;
    for (size_t i = 0; i < device->blocks.count; i++) {
        const Block *block = &device->blocks.items[i];
        if (block->requested != UNKNOWN) {
            votes += block->size == rounded_size(unpadded, block->requested + NPU_PADDING);
            votes -= block->size == rounded_size(unpadded, block->requested);
        }
    }
    return votes > 0 ? NPU_PADDING : 0;
}
