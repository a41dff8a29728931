/* The thresholds of the inference about tensors. */
#ifndef SNAPVIZ_PROGRAM_TENSORS_THRESHOLDS_H
#define SNAPVIZ_PROGRAM_TENSORS_THRESHOLDS_H

enum {
    /* Passes repeat, so the first few show every weight and gradient that there is. */
    MOST_PASSES_TRIED = 8,
    /* The first steps of a run likewise show every way in which it frees a block. */
    MOST_REQUESTS_LEARNED_FROM = 200000,
    /* Adam keeps two tensors for each weight, and no common optimizer keeps more. */
    MOST_STATES = 2,
    /* A set of blocks may lack this much of its bytes, since some weights are tied or unused. */
    MISSING_FROM_A_SET_PERCENT = 10,
    /* Chance matches a few sizes, and embeddings are often treated apart from other weights. */
    MOST_PERCENT = 66,
    /* A data set may match the weights in one size, but hardly in two. */
    FEWEST_SIZES_OF_A_MODEL = 2,
    /* DDP's buckets exceed the gradients in them only by padding. */
    BUCKET_PADDING_PERCENT = 2,
    /* `p.data = new` frees the old weights after no more than the temporaries of one expression. */
    MOST_EVENTS_TO_A_REBINDING = 12,
};

#endif
