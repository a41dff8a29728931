/* How PyTorch's caching allocator sizes blocks and segments. The simulator and the replay of a
 * recording both follow these. */
#ifndef SNAPVIZ_ALLOCATOR_RULES_H
#define SNAPVIZ_ALLOCATOR_RULES_H

#include "allocator/settings.h"

#define BLOCK_ALIGNMENT 512
#define LARGEST_SMALL_BLOCK MIB
#define SMALL_SEGMENT (2 * MIB)
/* A smaller large block shares a segment of `large_segment_size`. */
#define SMALLEST_OWN_SEGMENT (10 * MIB)

/* The slot of `divisions` that applies to a size. */
int roundup_interval(int64_t size);
int64_t rounded_size(const Settings *settings, int64_t requested);

static inline bool is_small_block(int64_t rounded) {
    return rounded <= LARGEST_SMALL_BLOCK;
}

/* Whether a free block that is large enough is still passed over, to be kept whole. */
bool is_kept_from(const Settings *settings, int64_t rounded, int64_t hole);
/* The block that a rounded request gets from the front of a hole. */
int64_t block_size_in(const Settings *settings, int64_t rounded, int64_t hole);
/* The segment that the allocator asks the device for when no cached block fits. */
int64_t segment_size_for(const Settings *settings, int64_t rounded);
/* The unit in which an expandable segment grows and shrinks. */
int64_t page_size(const Settings *settings, bool small);

/* Bytes that this device's backend adds to each request, judged from its final blocks. */
int64_t request_padding(const Settings *unpadded, const Device *device);

#endif
