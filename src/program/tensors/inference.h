/* The stages of categorise(), in order. Each fills in some of what is still unknown. */
#ifndef SNAPVIZ_PROGRAM_TENSORS_INFERENCE_H
#define SNAPVIZ_PROGRAM_TENSORS_INFERENCE_H

#include "program/timeline/program.h"
#include "program/timeline/size_counts.h"

typedef struct {
    Arena *scratch;
    const Program *program;
    uint8_t *categories;
    IndexVec older;
    SizeCounts gradients;  /* of one whole model */
    SizeCounts parameters; /* likewise */
    bool has_autocast;
} Inference;

/* By the phase that made a block, and by how it ends. */
void infer_from_phases(Inference *inference);
/* Parameters and optimizer state, which match the gradients in size and number. */
void infer_standing_memory(Inference *inference);
/* Part of that: older weights, by the shapes of what the passes make with them. */
void infer_older_weights(Inference *inference, const IndexVec *standing);
/* What an older block was, by the stack that frees it and by what replaces it. */
void infer_from_successors(Inference *inference);
/* What can be told only once the parameters are known. */
void infer_from_parameters(Inference *inference);

static inline bool is_unknown(const Inference *inference, size_t request) {
    return inference->categories[request] == CATEGORY_UNKNOWN;
}

#endif
