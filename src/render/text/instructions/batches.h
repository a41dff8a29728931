/* The batch sizes that a plan leads to. `batch`, `micro_batches` and `eval_batch` set the same few
 * options, so they are worked out together. */
#ifndef SNAPVIZ_RENDER_TEXT_INSTRUCTIONS_BATCHES_H
#define SNAPVIZ_RENDER_TEXT_INSTRUCTIONS_BATCHES_H

#include "render/text/instructions/instruction.h"

/* A count is 0 where the recorder did not learn the present one. */
typedef struct {
    double factor;        /* of the samples in a step */
    int64_t parts;        /* that each batch is split into */
    int64_t whole_batch;  /* before it is split */
    int64_t batch;        /* in one call of the model */
    int64_t accumulation; /* the micro-batches in a step */
    double eval_factor;
    int64_t eval_batch;
} Batches;

Batches batches_of(const Situation *situation);
/* It rounds down, since a larger batch than the one that was tried might not fit; but not below 1.
 * An unknown count stays 0. */
int64_t scaled_count(int64_t count, double factor);

/* "halve NOUN", "divide NOUN by 4" or "multiply NOUN by 0.3". */
const char *scale_phrase(Arena *arena, const char *noun, double factor);
/* What is done to the training batch: "halve the batch", "split each batch into 4", or both. */
const char *batch_phrase(const Situation *situation);
/* For a framework that accumulates by an option and leaves the batch to a DataLoader. It gives no
 * instruction for a plan that splits no batch. */
Instruction accumulate_with(const Situation *situation, const char *option, const char *where);
/* Sets an option for the evaluation's batch, or says by how much to scale it. */
Instruction set_eval_batch(const Situation *situation, const char *option, const char *where);

#endif
