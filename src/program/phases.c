#include "program/phases.h"

#include "base/text.h"

#include <string.h>

typedef struct {
    const char *path;     /* a part of the normalised path; "" for any */
    const char *function; /* the whole name, or its start followed by '*' */
    Phase phase;
} PhaseRule;

/* The first rule that a frame matches applies. */
static const PhaseRule rules[] = {
    {"", "zero_grad", PHASE_ZERO_GRAD},
    {"", "Optimizer.zero_grad#*", PHASE_ZERO_GRAD},
    {"", "closure", PHASE_CLOSURE},
    {"", "_wrap_closure", PHASE_CLOSURE},
    {"", "at::cuda::getCurrentCUDABlasHandle*", PHASE_WORKSPACE},
    {"", "at::cuda::getNewWorkspace*", PHASE_WORKSPACE},
    {"", "at::cuda::getNewCUDABlasLtWorkspace*", PHASE_WORKSPACE},
    {"/torch/optim/", "*", PHASE_OPTIMIZER},
    {"optim", "step", PHASE_OPTIMIZER},
    {"/deepspeed/runtime/", "step", PHASE_OPTIMIZER},
    {"", "Optimizer.step#*", PHASE_OPTIMIZER},
    {"", "backward", PHASE_BACKWARD},
    {"/torch/autograd/", "_engine_run_backward", PHASE_BACKWARD},
    {"", "torch::autograd::Engine::*", PHASE_BACKWARD},
    {"", "forward", PHASE_FORWARD},
    {"/torch/nn/modules/module.py", "_call_impl", PHASE_FORWARD},
    {"", "nn.Module: *", PHASE_FORWARD},
    {"/torch/nn/modules/module.py", "_apply", PHASE_MODEL_SETUP},
    {"/torch/nn/parameter.py", "*", PHASE_MODEL_SETUP},
    {"/torch/nn/modules/", "__init__", PHASE_MODEL_SETUP},
    {"/torch/distributed/fsdp/", "_init_*", PHASE_MODEL_SETUP},
    {"/model", "__init__", PHASE_MODEL_SETUP},
    {"/layers", "__init__", PHASE_MODEL_SETUP},
    {"", "from_pretrained", PHASE_MODEL_SETUP},
    {"/torch/utils/data/", "*", PHASE_DATA},
    {"", "get_batch", PHASE_DATA},
    {"", "next_batch", PHASE_DATA},
    {"", "load_batch", PHASE_DATA},
    {"", "collate*", PHASE_DATA},
    {"", "_prepare_input*", PHASE_DATA},
    {"", "send_to_device", PHASE_DATA},
    {"", "move_data_to_device", PHASE_DATA},
    {"", "__init__", PHASE_SETUP},
    {"", "build_*", PHASE_SETUP},
    {"", "_build_*", PHASE_SETUP},
    {"", "init_*", PHASE_SETUP},
    {"", "_init_*", PHASE_SETUP},
    {"", "load_*", PHASE_SETUP},
    {"", "setup*", PHASE_SETUP},
};

static bool function_matches(const char *function, const char *pattern) {
    size_t length = strcspn(pattern, "*");
    return strncmp(function, pattern, length) == 0 && (pattern[length] || !function[length]);
}

static Phase frame_phase(const FrameInfo *info, const char *function) {
    if (info->role == ROLE_AUTOGRAD_NODE) {
        return PHASE_BACKWARD;
    }
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        if (function_matches(function, rules[i].function) && strstr(info->path, rules[i].path)) {
            return rules[i].phase;
        }
    }
    return PHASE_OTHER;
}

static Phase stack_phase(const uint8_t *of_frame, Stack stack) {
    Phase found = PHASE_OTHER;
    for (size_t i = 0; i < stack.depth; i++) {
        Phase phase = of_frame[stack.frames[i]];
        if (phase == PHASE_CLOSURE) {
            break;
        }
        if (found == PHASE_FORWARD && phase == PHASE_BACKWARD) {
            return PHASE_RECOMPUTE;
        }
        if (found < PHASE_FORWARD && phase > found) {
            found = phase;
        }
    }
    return found;
}

static bool has_only_python_frames(const Attribution *attribution) {
    /* Frame 0 is the empty one. */
    for (FrameId id = 1; id < interner_count(&attribution->snapshot->symbols.frames); id++) {
        if (!is_python_role(attribution->frames[id].role)) {
            return false;
        }
    }
    return true;
}

uint8_t *phases_find(Arena *arena, const Attribution *attribution) {
    const Symbols *symbols = &attribution->snapshot->symbols;
    uint8_t *of_frame = NEW_ARRAY(arena, uint8_t, interner_count(&symbols->frames));
    for (FrameId id = 0; id < interner_count(&symbols->frames); id++) {
        const char *function = string_of(symbols, frame_of(symbols, id)->function);
        of_frame[id] = (uint8_t)frame_phase(&attribution->frames[id], function);
    }
    size_t count = interner_count(&symbols->stacks);
    uint8_t *of_stack = NEW_ARRAY(arena, uint8_t, count);
    for (StackId id = 0; id < count; id++) {
        of_stack[id] = (uint8_t)stack_phase(of_frame, stack_of(symbols, id));
    }
    if (attribution->snapshot->tells.allocator && has_only_python_frames(attribution)) {
        of_stack[0] = PHASE_BACKWARD;
    }
    return of_stack;
}
