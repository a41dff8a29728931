/* The libraries that have words of their own for a change. */
#ifndef SNAPVIZ_PROGRAM_STACKS_FRAMEWORK_H
#define SNAPVIZ_PROGRAM_STACKS_FRAMEWORK_H

#include "program/stacks/attribution.h"

/* Where several have words for a change, the earlier one's are used. */
typedef enum {
    FRAMEWORK_TRAINER, /* Hugging Face's, and so TRL's and sentence-transformers' */
    FRAMEWORK_LIGHTNING,
    FRAMEWORK_FABRIC,
    FRAMEWORK_ACCELERATE,
    FRAMEWORK_DEEPSPEED,
    /* Those above run the loop, and those below make up models. */
    FRAMEWORK_DIFFUSERS,
    FRAMEWORK_TRANSFORMERS,
    FRAMEWORK_PEFT,
    FRAMEWORK_TORCHMETRICS,
    FRAMEWORK_COUNT,
} Framework;

/* A bit for each. */
typedef uint16_t Frameworks;

/* Those whose code a frame is in. */
Frameworks frameworks_of_frame(const FrameInfo *frame);

static inline bool uses_framework(Frameworks frameworks, Framework framework) {
    return (frameworks >> framework & 1) != 0;
}

#endif
