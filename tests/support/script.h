/* A program's events, written out in a test. A stack is its frames, the innermost first, as in
 * "net.py:2:forward train.py:5:main". */
#ifndef SNAPVIZ_TESTS_SCRIPT_H
#define SNAPVIZ_TESTS_SCRIPT_H

#include "findings/study.h"

#define TORCH "/env/site-packages/torch/"

typedef struct {
    Snapshot *snapshot;
    EventVec events;
    VEC(Block) blocks; /* the size of one that has been freed is 0 */
    uint64_t next_address;
} Script;

Script script_new(Arena *arena);
/* Returns the block's number. Sizes are multiples of 512. */
size_t script_alloc(Script *script, int64_t size, const char *stack);
void script_free(Script *script, size_t block, const char *stack);
/* A block that is freed where it is made. */
void script_scratch(Script *script, int64_t size, const char *stack);
void script_oom(Script *script, int64_t size, const char *stack);

/* A call of a model of two layers with no gradients, from `caller`. Returns its result, of 1 MiB.
 */
size_t script_infer(Script *script, const char *caller);
/* A forward and a backward pass from lines 10 and 11 of train.py. Returns the gradient. */
size_t script_passes(Script *script, int64_t gradient_size);
/* An optimizer's step and zero_grad(), from lines 12 and 13. */
void script_update(Script *script, size_t gradient);
/* Both of those. */
void script_step(Script *script);

const DeviceStudy *script_study(Script *script);

#endif
