/* A run that ran out of memory, continued with what must still come. The result is an account like
 * any other, so changes and the simulator apply to it as they do to a recording. */
#ifndef SNAPVIZ_PROGRAM_COMPLETION_COMPLETION_H
#define SNAPVIZ_PROGRAM_COMPLETION_COMPLETION_H

#include "program/tensors/tensors.h"

/* From the surest to the least sure. */
typedef enum {
    COMPLETED_BY_EXAMPLE, /* an earlier step or pass went the same way */
    COMPLETED_BY_FACTS,   /* from the modules that had run, and the shapes of those that had not */
    COMPLETED_ROUGHLY,    /* nothing like a large part of the model had run yet */
    COMPLETED_IN_PART,    /* something must still come whose size is unknown: a lower bound */
} CompletionBasis;

typedef struct {
    Account account; /* its requests begin with the recorded ones, in their order */
    CompletionBasis basis;
    Level peak;          /* of the allocated bytes, from the OOM on */
    int64_t layers_done; /* of a first forward pass; 0 where unknown, like the next */
    int64_t layers;
    bool is_first_step;
    bool batches_vary;      /* so a larger one than any so far may come */
    bool assumes_all_train; /* a plain snapshot does not say which weights are frozen */
    bool assumes_adamw;     /* nor which optimizer Trainer was going to use */
    bool adds_evaluation;
} Completion;

/* NULL where the recording shows nothing of what was to come. */
Completion *complete_run(Arena *arena, const Account *account, size_t failure);

#endif
