/* The addresses that a driver hands out. They matter only for ties between equal free blocks. Real
 * drivers mostly go downwards, so a segment that the recording never made gets the highest gap. */
#ifndef SNAPVIZ_ALLOCATOR_ADDRESS_SPACE_H
#define SNAPVIZ_ALLOCATOR_ADDRESS_SPACE_H

#include "base/ordered_set.h"

#include <stdbool.h>

typedef struct {
    uint64_t floor;  /* everything below is free; 0 until something is taken */
    OrderedSet gaps; /* above it; the key is a gap's start and the tie its end */
} AddressSpace;

uint64_t address_take(AddressSpace *space, int64_t size);
/* Notes that a range is in use, as recorded. */
void address_claim(AddressSpace *space, uint64_t address, int64_t size);
void address_give_back(AddressSpace *space, uint64_t address, int64_t size);

#endif
