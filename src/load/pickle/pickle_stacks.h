/* Most of a snapshot's bytes are runs of memo references that spell a stack seen before. A run is
 * recognised by its bytes, and since training repeats itself the next run can usually be guessed
 * from the last few and confirmed with one memcmp. */
#ifndef SNAPVIZ_LOAD_PICKLE_PICKLE_STACKS_H
#define SNAPVIZ_LOAD_PICKLE_PICKLE_STACKS_H

#include "load/pickle/pickle_memo.h"
#include "load/schema/byte_cache.h"
#include "load/schema/store.h"

enum { GUESS_BITS = 14 };

typedef struct {
    const Memo *memo;
    Store *store;
    ByteCache runs;  /* to be cleared whenever a memo entry is overwritten */
    uint64_t recent; /* the ids of the last few runs */
    uint32_t guesses[1 << GUESS_BITS];
} StackRuns;

/* If the bytes start with references to frames and then APPENDS, gives the stack and returns the
 * length of all that. Otherwise returns 0. */
size_t stack_runs_find(StackRuns *cache, const uint8_t *bytes, size_t available, Value *stack);

#endif
