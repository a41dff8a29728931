/* The words for Hugging Face's Trainer, and so for TRL's and sentence-transformers'. */
#include "base/text.h"
#include "render/text/instructions/batches.h"

#include <inttypes.h>

static const char in_arguments[] = "in TrainingArguments";

/* `optim` would replace any other optimizer with AdamW, or be ignored for one of the user's own.
 * create_optimizer() returns whichever is in use. */
static Instruction fuse(const Situation *situation) {
    if (way_of(situation) == WAY_NO_FOREACH) {
        return (Instruction){
            "update one parameter at a time", "before trainer.train()",
            "for group in trainer.create_optimizer().param_groups: group[\"foreach\"] = False"};
    }
    const ProgramFacts *facts = situation->facts;
    const char *name = facts->optimizers.count > 0 ? facts->optimizers.items->class_name : NULL;
    if (way_of(situation) != WAY_USUAL || (name && !text_equal(name, "AdamW"))) {
        return (Instruction){0};
    }
    return (Instruction){"use the fused update", in_arguments, "optim=\"adamw_torch_fused\","};
}

static Instruction stop_gathering(const Situation *situation) {
    if (way_of(situation) != WAY_GATHERED) {
        return (Instruction){0};
    }
    return (Instruction){"move predictions to the CPU as they come", in_arguments,
                         "eval_accumulation_steps=1,"};
}

/* Trainer calls a method that only the models of transformers have. */
static Instruction checkpoint(const Situation *situation) {
    if (!has_checkpointing_switch(situation, FRAMEWORK_TRANSFORMERS) || situation->wraps_model) {
        return (Instruction){0};
    }
    return (Instruction){
        "turn on checkpointing", in_arguments,
        "gradient_checkpointing=True, gradient_checkpointing_kwargs={\"use_reentrant\": False},"};
}

static Instruction set_batch(const Situation *situation) {
    Arena *arena = situation->arena;
    Batches batches = batches_of(situation);
    if (batches.batch == 0) {
        const char *scale = scale_phrase(arena, "per_device_train_batch_size",
                                         batches.factor / (double)batches.parts);
        return (Instruction){
            batches.parts == 1
                ? scale
                : arena_printf(arena, "%s, and multiply gradient_accumulation_steps by %" PRId64,
                               scale, batches.parts),
            in_arguments};
    }
    const char *size =
        arena_printf(arena, "per_device_train_batch_size=%" PRId64 ",", batches.batch);
    return (Instruction){batch_phrase(situation), in_arguments,
                         batches.parts == 1
                             ? size
                             : arena_printf(arena, "%s gradient_accumulation_steps=%" PRId64 ",",
                                            size, batches.accumulation)};
}

static Instruction resize_eval_batch(const Situation *situation) {
    return set_eval_batch(situation, "per_device_eval_batch_size", in_arguments);
}

/* Code that ran the decoder and the output layer apart would go round DDP's wrapper. */
static Instruction chunk_loss(const Situation *situation) {
    if (!chunks_with_liger(situation)) {
        return (Instruction){0};
    }
    return (Instruction){"have Liger compute the loss in chunks",
                         "in TrainingArguments, after pip install liger-kernel ('liger-kernel<0.7' "
                         "for transformers 4)",
                         "use_liger_kernel=True,"};
}

static Instruction replace_optimizer(const Situation *situation) {
    if (situation->advice->change.value == OPTIMIZER_SGD) {
        return (Instruction){"use SGD", "in TrainingArguments, with learning_rate tuned anew",
                             "optim=\"sgd\","};
    }
    return (Instruction){"keep the state in 8 bits",
                         "in TrainingArguments, after pip install bitsandbytes",
                         "optim=\"adamw_bnb_8bit\","};
}

static Instruction shard(const Situation *situation) {
    return (Instruction){"shard the model",
                         arena_printf(situation->arena, "%s, under torchrun with %d GPUs",
                                      in_arguments, (int)situation->advice->change.value),
                         "fsdp=\"full_shard auto_wrap\","};
}

const FrameworkWords trainer_words = {
    "Trainer",
    {
        [CHANGE_FUSED_OPTIMIZER] = {.of = fuse},
        [CHANGE_FIX_LEAK] = {.of = stop_gathering},
        [CHANGE_CHECKPOINT] = {.of = checkpoint},
        [CHANGE_BATCH] = {.of = set_batch},
        [CHANGE_EVAL_BATCH] = {.of = resize_eval_batch},
        [CHANGE_CHUNKED_LOSS] = {.of = chunk_loss},
        [CHANGE_MICRO_BATCHES] = {.of = set_batch},
        [CHANGE_PURE_BF16] = {{"convert the model to bfloat16", "before the Trainer is made",
                               "model.to(torch.bfloat16)\n"
                               "bf16=False, fp16=False,  # in TrainingArguments"}},
        [CHANGE_OPTIMIZER] = {.of = replace_optimizer},
        [CHANGE_SHARD] = {.of = shard},
    },
};
