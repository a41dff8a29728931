#include "program/stacks/cue_rules.h"

#include "base/text.h"

#include <string.h>

typedef struct {
    /* The start of a path within the installed packages, never a folder of the user's. "" is any
     * Python frame and NATIVE any other. */
    const char *path;
    const char *function; /* the whole name, or its start followed by '*' */
    FrameCues says;
} CueRule;

#define NATIVE NULL

/* The first rule that a frame matches applies. */
static const CueRule rules[] = {
    {"", "zero_grad", {PHASE_ZERO_GRAD, CUE_ZERO_GRAD}},
    {"", "closure", {.is_closure = true}},
    {"torch/optim/swa_utils.py", "*", {PHASE_OTHER}},
    {"torch/optim/", "_init_group", {PHASE_OPTIMIZER, CUE_OPTIMIZER | CUE_STATE}},
    {"torch/optim/", "__init__", {PHASE_SETUP, CUE_STATE}},
    {"torch/optim/", "load_state_dict", {PHASE_SETUP, CUE_STATE}},
    {"torch/optim/sgd.py",
     "step",
     {PHASE_OPTIMIZER, CUE_OPTIMIZER | CUE_TORCH_OPTIMIZER | CUE_ONE_STATE}},
    {"torch/optim/adagrad.py",
     "step",
     {PHASE_OPTIMIZER, CUE_OPTIMIZER | CUE_TORCH_OPTIMIZER | CUE_ONE_STATE}},
    {"torch/optim/lr_scheduler.py", "*", {PHASE_OTHER}},
    {"torch/optim/", "step", {PHASE_OPTIMIZER, CUE_OPTIMIZER | CUE_TORCH_OPTIMIZER}},
    {"torch/optim/optimizer.py", "wrapper", {PHASE_OPTIMIZER, CUE_OPTIMIZER}},
    {"torch/amp/grad_scaler.py", "step", {PHASE_OPTIMIZER}},
    {"bitsandbytes/optim/", "init_state", {PHASE_OPTIMIZER, CUE_OPTIMIZER | CUE_STATE}},
    {"deepspeed/runtime/", "step", {PHASE_OPTIMIZER, CUE_OPTIMIZER}},

    {"", "backward", {PHASE_BACKWARD}},
    {"torch/autograd/", "grad", {PHASE_BACKWARD}},
    {"torch/utils/checkpoint.py", "unpack_hook", {PHASE_BACKWARD, CUE_RECOMPUTE}},
    {"torch/nn/modules/linear.py", "forward", {PHASE_FORWARD, CUE_LINEAR}},
    {"torch/nn/modules/conv.py", "forward", {PHASE_FORWARD, CUE_LINEAR}},
    {"torch/nn/modules/container.py", "forward", {PHASE_FORWARD, .is_sequential = true}},
    {"", "forward", {PHASE_FORWARD}},
    {"torch/nn/modules/module.py", "_call_impl", {PHASE_FORWARD, .is_wrapper = true}},
    {"torch/_dynamo/convert_frame.py", "*", {.cues = CUE_COMPILING}},
    {"torch/_inductor/output_code.py", "__call__", {.cues = CUE_COMPILED}},
    {"torch/amp/autocast_mode.py", "__exit__", {.cues = CUE_LEAVES_AUTOCAST}},
    {"torch/nn/functional.py",
     "softmax",
     {.cues = CUE_FUNCTIONAL | CUE_SOFTMAX | CUE_SAVES_RESULT | CUE_DROPS_INPUT}},
    {"torch/nn/functional.py",
     "log_softmax",
     {.cues = CUE_FUNCTIONAL | CUE_SAVES_RESULT | CUE_DROPS_INPUT}},
    {"torch/nn/functional.py", "cross_entropy", {.cues = CUE_FUNCTIONAL | CUE_DROPS_INPUT}},
    {"torch/nn/functional.py", "dropout", {.cues = CUE_FUNCTIONAL | CUE_MASK}},
    {"torch/nn/functional.py", "*", {.cues = CUE_FUNCTIONAL}},
    {"", "softmax", {.cues = CUE_SOFTMAX}},
    {"transformers/cache_utils.py", "*", {.cues = CUE_CACHE}},

    {"torch/nn/parallel/distributed.py", "_ddp_init_helper", {PHASE_SETUP, CUE_BUCKET}},
    {"torch/nn/parallel/distributed.py", "_pre_forward", {.cues = CUE_BUCKET}},
    {"torch/distributed/fsdp/", "_alloc_padded_unsharded_flat_param", {.cues = CUE_GATHER}},
    {"torch/distributed/fsdp/", "foreach_all_gather*", {.cues = CUE_GATHER}},
    {"torch/distributed/fsdp/", "_init_*", {PHASE_SETUP, CUE_MODULE_SETUP}},
    {"torch/distributed/fsdp/", "foreach_reduce", {.cues = CUE_SHARDING}},
    {"torch/distributed/fsdp/", "_post_backward_hook", {.cues = CUE_SHARDING}},
    {"deepspeed/runtime/zero/partitioned_param_coordinator.py", "*", {.cues = CUE_GATHER}},
    {"deepspeed/runtime/zero/", "_partition_param", {PHASE_SETUP, CUE_MODULE_SETUP}},
    {"deepspeed/runtime/zero/", "_create_fp16_partitions*", {PHASE_SETUP, CUE_MODULE_SETUP}},
    /* Only the optimizer reads the master copy of a shard, so it counts as its state. */
    {"deepspeed/runtime/zero/", "_create_fp32_partitions", {PHASE_SETUP, CUE_STATE}},
    {"deepspeed/runtime/zero/", "_setup_for_real_optimizer", {PHASE_SETUP, CUE_BUCKET}},
    {"torch/nn/modules/module.py", "_apply", {PHASE_SETUP, CUE_MODULE_SETUP}},
    {"torch/nn/parameter.py", "*", {PHASE_SETUP, CUE_MODULE_SETUP}},
    {"torch/nn/modules/", "__init__", {PHASE_SETUP, CUE_MODULE_SETUP}},
    {"", "from_pretrained", {PHASE_SETUP, CUE_MODULE_SETUP}},
    /* Since version 5 the weights are loaded on other threads, which show no from_pretrained. */
    {"transformers/core_model_loading.py", "*", {PHASE_SETUP, CUE_MODULE_SETUP}},
    {"torch/_tensor.py", "__deepcopy__", {.is_clone = true}},
    {"torch/serialization.py", "load", {PHASE_SETUP, CUE_LOAD}},
    {"", "__init__", {.cues = CUE_CONSTRUCTOR}},

    {"torch/utils/data/", "*", {PHASE_DATA}},
    {"", "get_batch", {PHASE_DATA}},
    {"", "next_batch", {PHASE_DATA}},
    {"", "build*", {.cues = CUE_PREPARING}},
    {"", "load*", {.cues = CUE_PREPARING}},
    {"", "init*", {.cues = CUE_PREPARING}},

    /* A Chrome trace names ranges and modules where a snapshot has frames. */
    {NATIVE, "Optimizer.zero_grad#*", {PHASE_ZERO_GRAD, CUE_ZERO_GRAD}},
    {NATIVE, "Optimizer.step#*", {PHASE_OPTIMIZER, CUE_OPTIMIZER}},
    {NATIVE, "nn.Module: *", {PHASE_FORWARD}},
    {NATIVE, "autograd::engine::evaluate_function*", {PHASE_BACKWARD}},

    {NATIVE, "torch::autograd::Engine::*", {PHASE_BACKWARD}},
    {NATIVE, "torch::autograd::deleteNode*", {.cues = CUE_GRAPH_DELETED}},
    /* Since PyTorch 2.13 a graph is deleted by its nodes' own destructors. */
    {NATIVE, "torch::autograd::Node::~Node*", {.cues = CUE_GRAPH_DELETED}},
    {NATIVE, "torch::autograd::Node::decref_pyobject*", {.cues = CUE_GRAPH_DELETED}},
    {NATIVE, "torch::autograd::SavedVariable::~SavedVariable*", {.cues = CUE_GRAPH_DELETED}},
    {NATIVE, "c10d::Reducer::initialize_buckets*", {.cues = CUE_BUCKET}},
    {NATIVE, "at::cuda::getCurrentCUDABlasHandle*", {.cues = CUE_WORKSPACE}},
    {NATIVE, "at::cuda::getCUDABlasLtWorkspace*", {.cues = CUE_WORKSPACE}},
    {NATIVE, "at::cuda::allocateCUDABlasWorkspace*", {.cues = CUE_WORKSPACE}},
    {NATIVE, "at::native::generate_and_filter_plans*", {.cues = CUE_PROBE}},
    {NATIVE, "at::native::run_conv_plan*", {.cues = CUE_PROBE}},
    {NATIVE, "at::native::slow_conv2d*", {.cues = CUE_PER_SAMPLE}},
    {NATIVE, "aten::mm", {.cues = CUE_MATMUL}},
    {NATIVE, "aten::addmm", {.cues = CUE_MATMUL}},
    {NATIVE, "aten::bmm", {.cues = CUE_MATMUL | CUE_BATCHED_MATMUL}},
    {NATIVE, "aten::baddbmm", {.cues = CUE_MATMUL | CUE_BATCHED_MATMUL}},
    {NATIVE, "aten::native_dropout", {.cues = CUE_MASK}},
    {NATIVE, "aten::_safe_softmax", {.cues = CUE_SOFTMAX}},
    {NATIVE, "aten::sum", {.cues = CUE_DROPS_INPUT}},
    {NATIVE, "aten::mean", {.cues = CUE_DROPS_INPUT}},
    {NATIVE, "aten::clone", {.cues = CUE_DROPS_INPUT, .is_clone = true}},
    {NATIVE, "aten::convolution", {.cues = CUE_MATMUL}},
    {NATIVE, "aten::_softmax", {.cues = CUE_SOFTMAX | CUE_SAVES_RESULT}},
    {NATIVE, "aten::sigmoid", {.cues = CUE_SAVES_RESULT}},
    {NATIVE, "aten::tanh", {.cues = CUE_SAVES_RESULT}},
    {NATIVE, "aten::relu", {.cues = CUE_SAVES_RESULT}},
    {NATIVE, "aten::_to_copy", {.cues = CUE_CAST | CUE_DROPS_INPUT}},
};

/* A private function matches like a public one of its name. */
static bool name_matches(const char *name, const char *pattern) {
    name += name[0] == '_' && pattern[0] != '_';
    size_t length = strcspn(pattern, "*");
    return strncmp(name, pattern, length) == 0 && (pattern[length] || !name[length]);
}

static bool rule_matches(const CueRule *rule, const FrameInfo *frame, const char *function,
                         const char *brief) {
    if (!is_python_role(frame->role)) {
        return rule->path == NATIVE &&
               (name_matches(brief, rule->function) || name_matches(function, rule->function));
    }
    return rule->path != NATIVE && starts_with(frame->package_path, rule->path) &&
           name_matches(function, rule->function);
}

size_t cue_rule_count(void) {
    return COUNT_OF(rules);
}

size_t cue_rule_matching(const FrameInfo *frame, const char *function, const char *brief) {
    size_t rule = 0;
    while (rule < COUNT_OF(rules) && !rule_matches(&rules[rule], frame, function, brief)) {
        rule++;
    }
    return rule;
}

FrameCues frame_cues(const FrameInfo *frame, const char *function, const char *brief) {
    size_t rule = cue_rule_matching(frame, function, brief);
    return rule < COUNT_OF(rules) ? rules[rule].says : (FrameCues){0};
}
