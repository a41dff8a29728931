/* The words for a loop of the user's own around DeepSpeed's engine. */
#include "render/text/instructions/batches.h"

#include <inttypes.h>

/* The recorder does not read DeepSpeed's configuration, so these are factors and not counts. */
static Instruction set_batch(const Situation *situation) {
    Arena *arena = situation->arena;
    Batches batches = batches_of(situation);
    const char *what = scale_phrase(arena, "train_micro_batch_size_per_gpu and the data's batch",
                                    batches.factor / (double)batches.parts);
    if (batches.parts > 1) {
        what = arena_printf(arena, "%s, and multiply gradient_accumulation_steps by %" PRId64, what,
                            batches.parts);
    }
    return (Instruction){what, "in DeepSpeed's config"};
}

const FrameworkWords deepspeed_words = {
    "DeepSpeed",
    {
        [CHANGE_BATCH] = {.of = set_batch},
        [CHANGE_MICRO_BATCHES] = {.of = set_batch},
        [CHANGE_SHARD] = {{"shard the model", "in DeepSpeed's config",
                           "\"zero_optimization\": {\"stage\": 3},"}},
    },
};
