/* The words for a loop of the user's own under accelerate. */
#include "render/text/instructions/batches.h"
#include "render/text/instructions/plain.h"

static Instruction set_batch(const Situation *situation) {
    Arena *arena = situation->arena;
    Instruction instruction =
        accumulate_with(situation, "gradient_accumulation_steps", "in Accelerator()");
    if (!instruction.what || situation->facts->setup.accumulation > 1) {
        return instruction;
    }
    /* Without that block the option only scales the loss, and every micro-batch is a step. */
    const char *block =
        "with accelerator.accumulate(model):  # around each step, with zero_grad() last";
    if (instruction.code) {
        instruction.code = arena_printf(arena, "%s\n%s", instruction.code, block);
    } else {
        instruction.what = arena_printf(
            arena,
            "%s; each step must be inside accelerator.accumulate(model), with zero_grad() last",
            instruction.what);
    }
    return instruction;
}

static Instruction shard(const Situation *situation) {
    return (Instruction){"shard the model", "in the shell, with the class of the repeated block",
                         arena_printf(situation->arena,
                                      "accelerate launch --use_fsdp --num_processes %d "
                                      "--fsdp_auto_wrap_policy TRANSFORMER_BASED_WRAP "
                                      "--fsdp_transformer_layer_cls_to_wrap Block train.py",
                                      (int)situation->advice->change.value)};
}

const FrameworkWords accelerate_words = {
    "accelerate",
    {
        /* Its zero_grad() acts only in a step's last micro-batch, so one that came before the
         * forward pass would wipe out the others. */
        [CHANGE_ZERO_GRAD_FIRST] = {ZERO_GRAD_AFTER_STEP},
        [CHANGE_BATCH] = {.of = set_batch},
        [CHANGE_MICRO_BATCHES] = {.of = set_batch},
        [CHANGE_PURE_BF16] = {{"convert the model to bfloat16",
                               "before it goes to the GPU; convert float inputs too",
                               "model.to(torch.bfloat16)\n"
                               "mixed_precision=\"no\",  # in Accelerator()"}},
        [CHANGE_SHARD] = {.of = shard},
    },
};
