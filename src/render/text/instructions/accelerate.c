/* The words for a loop of the user's own under accelerate. */
#include "render/text/instructions/batches.h"
#include "render/text/instructions/plain.h"

static Instruction set_batch(const Situation *situation) {
    Instruction instruction =
        accumulate_with(situation, "gradient_accumulation_steps", "in Accelerator()");
    /* Without that block the option only scales the loss, and every micro-batch is a step. */
    if (instruction.what && situation->facts->setup.accumulation <= 1) {
        instruction.code = arena_printf(
            situation->arena,
            "%s%swith accelerator.accumulate(model):  # around each step, with zero_grad() last",
            instruction.code ? instruction.code : "", instruction.code ? "\n" : "");
    }
    return instruction;
}

static Instruction shard(const Situation *situation) {
    return (Instruction){"shard the model", "in the shell",
                         arena_printf(situation->arena,
                                      "accelerate launch --use_fsdp --num_processes %d "
                                      "--fsdp_auto_wrap_policy SIZE_BASED_WRAP SCRIPT",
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
        [CHANGE_PURE_BF16] = {{"convert the model and its float inputs to bfloat16",
                               "before the optimizer is made",
                               "model.to(torch.bfloat16)\n"
                               "mixed_precision=\"no\",  # in Accelerator()"}},
        [CHANGE_SHARD] = {.of = shard},
    },
};
