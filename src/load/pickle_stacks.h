/* The pickle reader's fast path.
 *
 * Most of a snapshot's bytes are runs of memo references that spell a stack seen before. A run is
 * recognised by its bytes, and since training repeats itself the next run can usually be guessed
 * from the last few and confirmed with one memcmp. */
#ifndef SNAPVIZ_LOAD_PICKLE_STACKS_H
#define SNAPVIZ_LOAD_PICKLE_STACKS_H

#include "load/byte_cache.h"
#include "load/pickle_memo.h"
#include "load/store.h"

enum { GUESS_BITS = 14 };

typedef struct {
    ByteCache runs;  /* to be cleared whenever a memo entry is overwritten */
    uint64_t recent; /* the ids of the last few runs */
    uint32_t guesses[1 << GUESS_BITS];
} StackRuns;

/* If `reader` is at references to frames followed by APPENDS, consumes them and gives the stack. */
bool stack_runs_take(StackRuns *cache, Reader *reader, const Memo *memo, Store *store,
                     Value *stack);

#endif
