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
    bool has_autocast;
} Inference;

/* By the phase that made a block, and by how it ends. */
void infer_from_phases(Inference *inference);
/* Parameters and optimizer state, which match the gradients in size and number. */
void infer_standing_memory(Inference *inference);
/* Its first part. `states` is how many sets of optimizer state are among the standing blocks. */
void infer_gradient_sizes(Inference *inference, int states);
/* Its last part: the standing blocks that match no gradient. */
void infer_leftovers(Inference *inference);
/* What an older block was, by the stack that frees it and by what replaces it. */
void infer_from_successors(Inference *inference);
/* What can be told only once the parameters are known. */
void infer_from_parameters(Inference *inference);

static inline bool is_unknown(const Inference *inference, size_t request) {
    return inference->categories[request] == CATEGORY_UNKNOWN;
}

static inline const Request *request_of(const Inference *inference, size_t request) {
    return request_at(inference->program->run, request);
}

static inline int64_t size_of(const Inference *inference, size_t request) {
    return request_of(inference, request)->size;
}

/* Whether a set of blocks is all but whole, given those that it still lacks. */
static inline bool is_nearly_whole(const SizeCounts *lacking, const SizeCounts *set) {
    return size_counts_bytes(lacking) * (100 / MISSING_FROM_A_SET_PERCENT) < size_counts_bytes(set);
}

#endif
