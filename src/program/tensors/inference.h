/* The stages of categorise(), in order. Each fills in some of what is still unknown. */
#ifndef SNAPVIZ_PROGRAM_TENSORS_INFERENCE_H
#define SNAPVIZ_PROGRAM_TENSORS_INFERENCE_H

#include "program/tensors/thresholds.h"
#include "program/timeline/roles.h"
#include "program/timeline/size_counts.h"

typedef struct {
    Arena *scratch;
    const Program *program;
    uint8_t *categories;
    IndexVec older;
    SizeCounts gradients;  /* of one whole model */
    SizeCounts parameters; /* likewise */
    IndexVec standing; /* made before the first pass and still there at the last; the older first */
    bool has_standing_gradients;
} Inference;

/* By the phase that made a block, and by how it ends. */
void infer_from_phases(Inference *inference);
/* Parameters and optimizer state, which match the gradients in size and number. */
void infer_standing_memory(Inference *inference);
/* Its first part. `states` is how many sets of optimizer state are among the standing blocks. */
void infer_gradient_sizes(Inference *inference, int states);
/* Its last part: the standing blocks that match no gradient. */
void infer_leftovers(Inference *inference);
/* Blocks that take the place of weights. */
void infer_rebindings(Inference *inference);
/* These three need the parameters. */
void infer_casts(Inference *inference);
void infer_weight_copies(Inference *inference);
void infer_unfinished_gradients(Inference *inference);
/* What an older block was, by the stack that frees it. */
void infer_from_endings(Inference *inference);

/* Sets `parameters` from the standing blocks. */
void count_parameters(Inference *inference);
/* Whether a block from the start of the run has a stack that was lost, or never had one. It is then
 * judged like an older block, whichever visit it falls in. */
bool has_no_origin(const Program *program, uint32_t request);

static inline bool is_unknown(const Inference *inference, size_t request) {
    return inference->categories[request] == CATEGORY_UNKNOWN;
}

static inline const Request *request_of(const Inference *inference, size_t request) {
    return request_at(inference->program->run, request);
}

static inline int64_t size_of(const Inference *inference, size_t request) {
    return request_of(inference, request)->size;
}

static inline uint64_t stack_and_size(StackId stack, int64_t size) {
    return pair_key(stack, (uint32_t)(size ^ size >> 32));
}

static inline bool may_be_older_weight(const Inference *inference, uint32_t index) {
    const Request *request = request_of(inference, index);
    return request->older && request->stack == 0 && request->size >= LARGE_PARAMETER &&
           is_unknown(inference, index);
}

static inline bool is_most(int64_t part, int64_t whole) {
    return (double)part * 100 >= (double)whole * MOST_PERCENT;
}

/* Whether a set of blocks is all but whole, given those that it still lacks. */
static inline bool is_nearly_whole(const SizeCounts *lacking, const SizeCounts *set) {
    return size_counts_bytes(lacking) * (100 / MISSING_FROM_A_SET_PERCENT) < size_counts_bytes(set);
}

#endif
