/* The words for the libraries that make up models, and leave the loop to others. */
#include "render/text/instructions/instruction.h"

/* It passes use_reentrant=False by itself. */
static Instruction checkpoint_diffusers(const Situation *situation) {
    if (!has_checkpointing_switch(situation, FRAMEWORK_DIFFUSERS)) {
        return (Instruction){0};
    }
    return (Instruction){"turn on checkpointing", "once the model is built",
                         "model.enable_gradient_checkpointing()"};
}

const FrameworkWords diffusers_words = {"diffusers",
                                        {[CHANGE_CHECKPOINT] = {.of = checkpoint_diffusers}}};

/* from_pretrained() leaves a model in eval mode, where the switch does nothing. */
static Instruction checkpoint_transformers(const Situation *situation) {
    if (!has_checkpointing_switch(situation, FRAMEWORK_TRANSFORMERS)) {
        return (Instruction){0};
    }
    bool trains = situation->facts->setup.is_in_training_mode == ANSWER_YES ||
                  is_under(situation, FRAMEWORK_TRAINER);
    return (Instruction){
        "turn on checkpointing",
        situation->wraps_model ? "on the inner model, from transformers"
                               : "once the model is loaded",
        arena_printf(situation->arena, "%s%s",
                     "model.gradient_checkpointing_enable({\"use_reentrant\": False})",
                     trains ? "" : "\nmodel.train()  # checkpointing is idle in eval mode")};
}

static Instruction use_sdpa(const Situation *situation) {
    if (situation->advice->clues.is_withheld || way_of(situation) != WAY_USUAL) {
        return (Instruction){0};
    }
    return (Instruction){"use a fused kernel", "in from_pretrained()",
                         "attn_implementation=\"sdpa\","};
}

const FrameworkWords transformers_words = {
    "transformers",
    {
        [CHANGE_EFFICIENT_ATTENTION] = {.of = use_sdpa},
        [CHANGE_CHECKPOINT] = {.of = checkpoint_transformers},
    },
};

/* A PeftModel hands the switches of transformers on. Its adapters stay float32 whatever the dtype
 * of the model that it wraps, so the conversion comes after. */
const FrameworkWords peft_words = {
    "PEFT",
    {[CHANGE_PURE_BF16] = {{"convert the adapters to bfloat16 too",
                            "after get_peft_model(), and drop autocast and GradScaler",
                            "model.to(torch.bfloat16)"}}},
};

/* What is given back now and then is being reset already. */
static Instruction stop_metric_growth(const Situation *situation) {
    if (way_of(situation) == WAY_USUAL) {
        return (Instruction){"clear the metric's state", "after each compute()", "metric.reset()"};
    }
    return (Instruction){"keep the metric's state on the CPU until reset()",
                         "where the metric is made", "compute_on_cpu=True,"};
}

const FrameworkWords torchmetrics_words = {"torchmetrics",
                                           {[CHANGE_FIX_LEAK] = {.of = stop_metric_growth}}};
