/* What a stack says about the part of a program that it belongs to. */
#ifndef SNAPVIZ_PROGRAM_STACKS_CUES_H
#define SNAPVIZ_PROGRAM_STACKS_CUES_H

#include "program/stacks/framework.h"

typedef enum {
    PHASE_OTHER,
    PHASE_SETUP, /* a model is being built or loaded */
    PHASE_DATA,
    PHASE_FORWARD,
    PHASE_BACKWARD,
    PHASE_OPTIMIZER,
    PHASE_ZERO_GRAD,
    PHASE_NEVER, /* for the end of a block that has none */
} Phase;

typedef enum {
    CUE_MODULE_SETUP = 1 << 0, /* PyTorch's own making, moving or sharding of weights */
    CUE_CONSTRUCTOR = 1 << 1,  /* some __init__ of the user's */
    CUE_MODEL_FILE = 1 << 2,   /* that __init__ is in a file that has a forward() too */
    CUE_LOAD = 1 << 3,         /* torch.load() */
    CUE_STATE = 1 << 4,        /* an optimizer making its state */
    CUE_OPTIMIZER = 1 << 5,    /* anywhere in an optimizer's step, even within a backward pass */
    CUE_TORCH_OPTIMIZER = 1 << 6,
    CUE_ONE_STATE = 1 << 7, /* an optimizer that keeps one tensor for each parameter */
    CUE_ZERO_GRAD = 1 << 8,
    CUE_RECOMPUTE = 1 << 9, /* a forward pass within a backward pass */
    CUE_WORKSPACE = 1 << 10,
    CUE_PROBE = 1 << 11, /* a library that catches its own OOMs */
    CUE_BUCKET = 1 << 12,
    CUE_GATHER = 1 << 13, /* of sharded weights */
    CUE_CAST = 1 << 14,   /* a conversion made on an operator's behalf, as autocast's are */
    CUE_CACHE = 1 << 15,  /* of keys and values */
    CUE_MATMUL = 1 << 16,
    CUE_SOFTMAX = 1 << 17,
    CUE_FUNCTIONAL = 1 << 18, /* torch.nn.functional */
    CUE_GRAPH_DELETED = 1 << 19,
    CUE_SAVES_RESULT = 1 << 20, /* an operator whose backward pass needs what it returned */
    CUE_DROPS_INPUT = 1 << 21,  /* one whose backward pass does not need what it was given */
    CUE_COMPILING = 1 << 22,
    CUE_PREPARING = 1 << 23, /* a function whose name says that it builds or loads something */
    CUE_BATCHED_MATMUL = 1 << 24,
    CUE_MASK = 1 << 25,
    CUE_SHARDING = 1 << 26,
    CUE_LINEAR = 1 << 27, /* nn.Linear or a convolution, for stacks that do not show the operator */
    CUE_COMPILED = 1 << 28, /* a graph that Inductor compiled */
    CUE_LEAVES_AUTOCAST = 1 << 29,
    CUE_PER_SAMPLE = 1 << 30, /* a convolution that goes through the batch sample by sample */
} Cue;

typedef struct {
    Phase phase;
    uint32_t cues;
    /* Small ids, equal where the thing is equal. */
    uint32_t place;       /* the user's frames, down to where the phase was entered */
    uint32_t line;        /* all of the user's and PyTorch's Python frames */
    uint32_t thread;      /* the outermost Python function; 0 for none */
    FrameId constructor;  /* with CUE_CONSTRUCTOR: the innermost __init__ of the user's */
    FrameId construction; /* and the user's line that called the outermost one */
    FrameId caller;       /* the innermost frame of the place, or 0 */
    FrameId forward;      /* the outermost forward(), or 0 */
    ModuleId module;      /* the innermost whose call it is in, or 0 */
    bool is_sequential;   /* that forward() is nn.Sequential's */
    bool is_clone;        /* the block was made as a copy of another on the device */
    Frameworks frameworks;
} StackCues;

typedef struct {
    StackCues *of_stack;
    uint32_t place_count;
    uint32_t line_count;
    bool has_native_frames;
    bool shows_ddp;
    bool shows_load;
    bool shows_optimizer;
    bool shows_softmax;
    Frameworks frameworks; /* of any stack */
} Cues;

/* With Python-only stacks the backward pass has no frames, so the empty stack has its phase. */
Cues cues_find(Arena *arena, const Attribution *attribution);

static inline bool stack_has(const Cues *cues, StackId stack, uint32_t wanted) {
    return (cues->of_stack[stack].cues & wanted) != 0;
}

#endif
