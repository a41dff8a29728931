/* How PyTorch's caching allocator sizes blocks and segments. */
#ifndef SNAPVIZ_ALLOCATOR_RULES_H
#define SNAPVIZ_ALLOCATOR_RULES_H

#include "model/snapshot.h"

#define BLOCK_ALIGNMENT 512
#define LARGEST_SMALL_BLOCK MIB
#define SMALL_SEGMENT (2 * MIB)
/* Also the segment that holds blocks of 1 to 10 MiB. */
#define LARGE_PAGE (20 * MIB)

int64_t rounded_size(const AllocatorRules *rules, int64_t requested);
/* The block that a rounded request gets from the front of a hole in an ordinary large segment. */
int64_t large_block_size(const AllocatorRules *rules, int64_t rounded, int64_t hole);
/* The segment that the allocator asks the device for when no cached block fits. */
int64_t segment_size_for(int64_t rounded);
/* Bytes that this device's backend adds to each request, judged from its final blocks. */
int64_t request_padding(const AllocatorRules *rules, const Device *device);

#endif
