/* What an optimizer keeps and makes for each weight. */
#ifndef SNAPVIZ_PROGRAM_COMPLETION_OPTIMIZERS_H
#define SNAPVIZ_PROGRAM_COMPLETION_OPTIMIZERS_H

#include "program/tensors/tensors.h"

typedef struct {
    int states;             /* blocks that it keeps */
    int state_element_size; /* 0 for the weight's own */
    int temporaries;        /* that it makes for all the weights at once */
    bool is_known;
} OptimizerNeeds;

/* `optimizer` may be NULL. */
OptimizerNeeds needs_of_optimizer(const OptimizerFacts *optimizer);
/* Those of the optimizer of torch.optim that a stack runs through. */
OptimizerNeeds needs_by_stack(const Attribution *attribution, StackId stack);
int64_t state_block_size(OptimizerNeeds needs, int64_t weight_bytes, int element_size);

#endif
