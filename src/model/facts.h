/* What `snapviz record` looked up about the program: its modules, weights, optimizers and set-up.
 *
 * All of it is zero for any other input, and zero always means "unknown": a NULL text, a count of 0
 * and ANSWER_UNKNOWN. Texts come from the input, so they are as untrusted as any other. */
#ifndef SNAPVIZ_MODEL_FACTS_H
#define SNAPVIZ_MODEL_FACTS_H

#include "base/numbers.h"
#include "base/text.h"
#include "base/vec.h"
#include "model/answer.h"
#include "model/category.h"

/* A position among the modules. Module 0 stands for none, and is there whenever any other is. */
typedef uint32_t ModuleId;

typedef struct {
    const char *name;   /* "LlamaForCausalLM.model.layers.3.mlp" */
    const char *folded; /* "LlamaForCausalLM.model.layers.*.mlp" */
    const char *class_name;
    const char *torch_class; /* the nearest base class in torch.nn, such as "Linear" or "Module" */
    const char *package;     /* of its class, such as "peft"; NULL for the program's own */
    const char *held_by;     /* for an outermost one, its variable: "main(): teacher"; or NULL */
    uint32_t marker;         /* what stack_marker() gives inside its calls; 0 if it had none */
    ModuleId parent;         /* it has a lower id; 0 for an outermost module */
    bool is_block;           /* it has siblings of its class in a list or a Sequential */
} Module;

static inline bool is_of_kind(const Module *module, const char *torch_class) {
    return module->torch_class && text_equal(module->torch_class, torch_class);
}

enum { MAX_DIMENSIONS = 8 };

typedef struct {
    int64_t sizes[MAX_DIMENSIONS];
    int dimensions;
    const char *dtype; /* "float32"; NULL where the whole shape is unknown */
    int element_size;
} TensorShape;

/* No shape comes to more than 2^53. UNKNOWN where the shape is. */
static inline int64_t shape_bytes(const TensorShape *shape) {
    int64_t bytes = shape->element_size;
    for (int i = 0; i < shape->dimensions; i++) {
        bytes *= shape->sizes[i];
    }
    return shape->dtype ? bytes : UNKNOWN;
}

/* What keeps a block alive. */
typedef struct {
    const char *path;   /* "main(): meter.history['logits']"; NULL where nothing is known */
    bool is_bounded;    /* a container on the path drops old items: a deque or an lru_cache */
    bool keeps_graph;   /* the tensor at the path has an autograd graph, which may hold the block */
    bool is_traceback;  /* the path ends at an exception, which holds the calls that it ended */
    bool is_small_view; /* the tensor shows only a small part of the block, and keeps all of it */
} Holder;

/* What the recorder saw a tensor to be. */
typedef struct {
    Category category; /* parameter (a buffer too), gradient, optimizer state or CATEGORY_UNKNOWN */
    ModuleId module;   /* that owns it; 0 for any other tensor, whose stack tells its module */
    const char *name;  /* within that: "weight", which its gradient has too, or "weight.exp_avg" */
    TensorShape shape;
    Holder holder;
    int32_t held_at;     /* in a request's label: the event at which that holder was last seen */
    int64_t other_views; /* the bytes that further tensors show of the same block */
    bool is_saved;       /* the graph of a backward pass held it */
} TensorLabel;

/* A parameter or a buffer, whether or not it has reached a GPU yet. */
typedef struct {
    const char *name; /* within its module: "weight" */
    ModuleId module;  /* 0 for one that only an optimizer has */
    TensorShape shape;
    int64_t bytes;      /* of this process's part of it */
    int device;         /* HOST_DEVICE if it is on no GPU */
    uint32_t optimizer; /* the position of the one that owns it, plus one */
    bool is_buffer;
    bool is_trained; /* it requires a gradient */
    bool is_tied;    /* it shares its storage with an earlier weight, so its bytes do not count */
} Weight;

typedef struct {
    const char *class_name; /* "AdamW" */
    const char *package;    /* "torch", "bitsandbytes", or NULL for the program's own */
    Answer is_fused;
    Answer uses_foreach; /* unknown where PyTorch is left to choose */
    Answer has_momentum;
    Answer is_amsgrad;
    Answer has_stepped; /* so that all its state is there */
    bool is_planned;    /* Trainer has yet to make it. An unusual one has its `optim` for a class */
} OptimizerFacts;

/* How the program was set up, as its framework and its model say. */
typedef struct {
    const char *framework; /* "trainer", "lightning", "fabric" or "accelerate" */
    const char *precision; /* "float32", "mixed" (autocast) or "half" */
    const char *attention; /* the model's attn_implementation, such as "eager" */
    int64_t batch;         /* the samples in one call of the model while it trains */
    int64_t accumulation;  /* the micro-batches in a step */
    int64_t eval_batch;
    Answer evaluates;       /* an evaluation is configured, whether or not it was reached */
    Answer gathers_logits;  /* the evaluation keeps every batch's predictions on the GPU */
    Answer clips_gradients; /* the framework does */
    Answer steps_by_hand;   /* the framework leaves the optimizer to the program */
    Answer checkpointing_is_on;
    Answer checkpointing_ran;   /* a module was called inside torch.utils.checkpoint */
    Answer is_compiled;         /* the model or a part of it, by torch.compile() */
    Answer can_checkpoint;      /* the model has a switch for it */
    Answer can_use_sdpa;        /* the model takes attn_implementation="sdpa" */
    Answer is_in_training_mode; /* the last call of a model with gradients enabled was */
    Answer had_grad_at_oom;     /* the last OOM was in a backward pass, or had gradients on */
    bool was_building_model;    /* at the last OOM, so that some modules and weights are missing */
    TensorShape input;          /* the first tensor that the last such call was given */
    TensorShape eval_input;     /* the same for the last call that trained nothing */
    TensorShape largest_input;  /* of those beside `input` that have its type and dimensions */
} Setup;

/* Whether the model is given (time, batch), as an RNN is by default. */
static inline bool is_time_first(const Setup *setup) {
    const TensorShape *input = &setup->input;
    return input->dimensions > 1 && setup->batch > 0 && input->sizes[0] != setup->batch &&
           input->sizes[1] == setup->batch;
}

typedef struct {
    VEC(Module) modules;
    VEC(Weight) weights; /* in the order of their modules, and last those that have none */
    VEC(OptimizerFacts) optimizers;
    Setup setup;
} ProgramFacts;

static inline ModuleId outermost_module(const ProgramFacts *facts, ModuleId id) {
    while (id != 0 && facts->modules.items[id].parent != 0) {
        id = facts->modules.items[id].parent;
    }
    return id;
}

#endif
