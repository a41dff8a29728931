/* The recorder's modules as a tree with the sizes of their weights, and their calls in one pass. */
#ifndef SNAPVIZ_PROGRAM_COMPLETION_OUTLINE_H
#define SNAPVIZ_PROGRAM_COMPLETION_OUTLINE_H

#include "program/completion/draft.h"

typedef struct {
    ModuleId first_child; /* 0 for none, like the next */
    ModuleId next_sibling;
    ModuleId count;       /* of itself and those within it */
    int64_t weight_bytes; /* of the same */
    const Weight *widest; /* its own largest weight; may be NULL */
    int64_t width;        /* the outputs of the last matrix or kernel within it; or 0 */
    bool is_convolutional;
    bool embeds; /* it is an Embedding, or has one within it */
    bool is_trained;
    bool is_in_block;
    bool is_cut; /* the OOM came within its call */
    bool has_run;
    RequestRange call; /* its first in the pass; empty if it has made no request there */
} Node;

/* By ModuleId. Node 0 has the outermost modules for its children. */
Node *outline_model(Arena *arena, const Draft *draft, RequestRange pass);
/* Whether a layer has as many outputs as an embedding of the program has rows. */
bool is_as_wide_as_vocabulary(const Draft *draft, const Weight *weight);

static inline bool was_called(const Node *node) {
    return node->call.end > 0;
}

#endif
