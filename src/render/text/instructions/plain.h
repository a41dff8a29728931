/* Instructions for plain PyTorch that a framework's differ from in a word or two. */
#ifndef SNAPVIZ_RENDER_TEXT_INSTRUCTIONS_PLAIN_H
#define SNAPVIZ_RENDER_TEXT_INSTRUCTIONS_PLAIN_H

#include "render/text/instructions/instruction.h"

/* It adds a call and moves none, since the present one may clear what another loss left there. */
#define ZERO_GRAD_AFTER_STEP                                                                       \
    {                                                                                              \
        "free the gradients", "right after optimizer.step()",                                      \
            "optimizer.zero_grad(set_to_none=True)"                                                \
    }

/* Gives the statement that runs the backward pass of a loss. */
typedef const char *(*BackwardCall)(Arena *arena, const char *loss);

Instruction split_batch_by_hand(const Situation *situation, BackwardCall backward);

#endif
