/* The words for Lightning's Trainer and for Fabric. */
#include "render/text/instructions/batches.h"
#include "render/text/instructions/plain.h"

#define IMPORT_STRATEGY(package) "from lightning." package ".strategies import FSDPStrategy"

/* Lightning refuses accumulate_grad_batches then, and leaves zero_grad() to the program too. */
static bool steps_by_hand(const Situation *situation) {
    return situation->facts->setup.steps_by_hand == ANSWER_YES;
}

/* The test is Lightning's own, so that gradients still add up over micro-batches. */
static Instruction zero_gradients(const Situation *situation) {
    if (steps_by_hand(situation) || lines_to_change(situation)) {
        return (Instruction){0};
    }
    return (Instruction){"free the gradients before the forward pass", "in the LightningModule",
                         "def on_train_batch_start(self, batch, i):\n"
                         "    if i % self.trainer.accumulate_grad_batches == 0: self.zero_grad()"};
}

static Instruction set_batch(const Situation *situation) {
    if (steps_by_hand(situation)) {
        return (Instruction){0};
    }
    return accumulate_with(situation, "accumulate_grad_batches", "in Trainer()");
}

static const char *manual_backward(Arena *arena, const char *loss) {
    return arena_printf(arena, "self.manual_backward(%s)", loss);
}

static Instruction split_batch(const Situation *situation) {
    return steps_by_hand(situation) ? split_batch_by_hand(situation, manual_backward)
                                    : set_batch(situation);
}

static Instruction shard_with(const Situation *situation, const char *where, const char *imports) {
    return (Instruction){
        "shard the model", where,
        arena_printf(situation->arena,
                     "strategy=FSDPStrategy(auto_wrap_policy={Block}), devices=%d,",
                     (int)situation->advice->change.value),
        .imports = imports};
}

static Instruction shard(const Situation *situation) {
    return shard_with(situation, "in Trainer(), with the class of the repeated block",
                      IMPORT_STRATEGY("pytorch"));
}

const FrameworkWords lightning_words = {
    "Lightning",
    {
        [CHANGE_ZERO_GRAD_FIRST] = {.of = zero_gradients},
        [CHANGE_BATCH] = {.of = set_batch},
        [CHANGE_MICRO_BATCHES] = {.of = split_batch},
        [CHANGE_PURE_BF16] = {{"train in bfloat16", "in Trainer()", "precision=\"bf16-true\","}},
        [CHANGE_SHARD] = {.of = shard},
    },
};

static const char *fabric_backward(Arena *arena, const char *loss) {
    return arena_printf(arena, "fabric.backward(%s)", loss);
}

static Instruction split_fabric_batch(const Situation *situation) {
    return split_batch_by_hand(situation, fabric_backward);
}

static Instruction shard_fabric(const Situation *situation) {
    return shard_with(situation, "in Fabric(), with the class of the repeated block",
                      IMPORT_STRATEGY("fabric"));
}

const FrameworkWords fabric_words = {
    "Fabric",
    {
        [CHANGE_MICRO_BATCHES] = {.of = split_fabric_batch},
        [CHANGE_PURE_BF16] = {{"train in bfloat16", "in Fabric()", "precision=\"bf16-true\","}},
        [CHANGE_SHARD] = {.of = shard_fabric},
    },
};
