/* The words for plain PyTorch, which also serve wherever a framework has none of its own. */
#include "render/text/instructions/plain.h"

#include "base/text.h"
#include "render/text/instructions/batches.h"

#include <inttypes.h>
#include <string.h>

#define IMPORT_CHECKPOINT "from torch.utils.checkpoint import checkpoint"
#define WRAP_FORWARD "m.forward = functools.partial(checkpoint, m.forward, use_reentrant=False)"

/* Where gradients add up over micro-batches, a call before each forward pass would lose them. */
static Instruction zero_gradients(const Situation *situation) {
    bool accumulates = situation->facts->setup.accumulation > 1 ||
                       plan_change(situation->plan, CHANGE_MICRO_BATCHES);
    if (way_of(situation) != WAY_USUAL || accumulates || !lines_to_change(situation)) {
        Instruction instruction = ZERO_GRAD_AFTER_STEP;
        instruction.condition =
            situation->advice->clues.is_assumed ? "the program does not do so already" : NULL;
        return instruction;
    }
    return (Instruction){"free the gradients",
                         arena_printf(situation->arena, "before the forward pass, not at %s",
                                      lines_to_change(situation)),
                         "optimizer.zero_grad()"};
}

static Instruction release(const Situation *situation) {
    Arena *arena = situation->arena;
    const ChangeClues *clues = &situation->advice->clues;
    if (clues->way == WAY_AFTER_OOM) {
        return (Instruction){arena_printf(
            arena, "retry after the except block, not inside it, and first set %s to None",
            at_line(situation, "the output and loss"))};
    }
    if (clues->keeps_graph) {
        return (Instruction){
            arena_printf(arena, "drop retain_graph, and del %s after each step",
                         at_line(situation, "the output and loss")),
            .condition = "nothing reads them later and no other backward pass needs their graph"};
    }
    return (Instruction){
        arena_printf(arena, "del %s %s", at_line(situation, "the output of the call"),
                     clues->frees_before_backward ? "before backward()" : "once it has been used"),
        .condition = "nothing reads it later"};
}

/* An optimizer that has yet to step has no line to be named by. */
static const char *optimizers_to_change(const Situation *situation) {
    const ProgramFacts *facts = situation->facts;
    bool are_alike = facts->optimizers.count > 1;
    bool one_waits = false;
    for (size_t i = 0; i < facts->optimizers.count; i++) {
        const OptimizerFacts *each = &facts->optimizers.items[i];
        are_alike = are_alike && each->class_name &&
                    text_equal(each->class_name, facts->optimizers.items->class_name);
        one_waits |= each->has_stepped != ANSWER_YES;
    }
    if (are_alike && one_waits) {
        return "in each optimizer";
    }
    return lines_to_change(situation) ? at_line(situation, "in the optimizer that steps")
                                      : "where the optimizer is made";
}

static Instruction fuse(const Situation *situation) {
    const char *where = optimizers_to_change(situation);
    switch (way_of(situation)) {
    case WAY_NO_FOREACH:
        return (Instruction){"update one parameter at a time", where, "foreach=False,"};
    case WAY_OTHER_OPTIMIZER:
        return (Instruction){"replace the optimizer with one that takes fused=True"};
    case WAY_IN_PLACE:
        return (Instruction){at_line(situation, "update the weights and state in place")};
    default:
        return (Instruction){"use the fused update", where, "fused=True,"};
    }
}

static Instruction stop_growth(const Situation *situation) {
    Arena *arena = situation->arena;
    if (way_of(situation) == WAY_GATHERED) {
        return (Instruction){at_line(situation, "call .cpu() on each batch's results")};
    }
    const char *lines = lines_to_change(situation);
    const char *what =
        situation->holder
            ? arena_printf(arena, "keep no GPU tensors in `%s`", situation->holder)
            : arena_printf(arena, "stop keeping what %s makes", lines ? lines : "the loop");
    return (Instruction){
        what, .condition = way_of(situation) == WAY_USUAL ? NULL : "no later step needs it"};
}

static Instruction drop_graph(const Situation *situation) {
    return (Instruction){"turn gradients off", at_line(situation, "around the model's call"),
                         "with torch.no_grad():", "no backward pass is to follow"};
}

static Instruction load_on_cpu(const Situation *situation) {
    return (Instruction){"load the checkpoint on the CPU", at_line(situation, "in torch.load()"),
                         "map_location=\"cpu\","};
}

/* "teacher.encoder", from the variable that holds the outermost module; or NULL. */
static const char *expression_for(Arena *arena, const ProgramFacts *facts, ModuleId id) {
    const Module *root = &facts->modules.items[id];
    while (root->parent != 0) {
        root = &facts->modules.items[root->parent];
    }
    const char *name = facts->modules.items[id].name;
    if (!root->held_by || !starts_with(name, root->name)) {
        return NULL;
    }
    const char *scope = strstr(root->held_by, ": ");
    const char *expression =
        arena_printf(arena, "%s%s", scope ? scope + 2 : root->held_by, name + strlen(root->name));
    return is_dotted_name(expression) ? expression : NULL;
}

static Instruction freeze(const Situation *situation) {
    Arena *arena = situation->arena;
    ModuleId id = situation->advice->clues.module;
    const char *expression = id != 0 ? expression_for(arena, situation->facts, id) : NULL;
    const char *name = id != 0 ? situation->facts->modules.items[id].name : "the module";
    return (Instruction){
        "freeze it once it is built", NULL,
        arena_printf(arena, "%s.requires_grad_(False)", expression ? expression : "module"),
        arena_printf(arena, "%s, which no optimizer owns, is not meant to learn", name)};
}

static Instruction fuse_attention(const Situation *situation) {
    if (way_of(situation) == WAY_NEED_WEIGHTS) {
        return (Instruction){"ask for no weights",
                             at_line(situation, "in the call of nn.MultiheadAttention"),
                             "need_weights=False,", "nothing reads the attention weights"};
    }
    return (Instruction){"use a fused kernel", at_line(situation, "for the attention"),
                         "F.scaled_dot_product_attention(q, k, v, attn_mask=mask)"};
}

/* It works wherever the blocks are called from, and leaves the names of the weights as they are. */
static const char *wrap_by_class(const Situation *situation) {
    Arena *arena = situation->arena;
    const TextVec *classes = &situation->block_classes;
    const char *names = "";
    for (size_t i = 0; i < classes->count; i++) {
        names = arena_printf(arena, "%s%s\"%s\"", names, i > 0 ? ", " : "", classes->items[i]);
    }
    return arena_printf(arena,
                        "for m in model.modules():\n    if type(m).__name__ in {%s}:\n        %s",
                        names, WRAP_FORWARD);
}

static Instruction checkpoint(const Situation *situation) {
    if (way_of(situation) == WAY_TRAINING_MODE) {
        return (Instruction){"leave eval mode", "before training, and after each evaluation",
                             "model.train()"};
    }
    bool knows_classes = situation->block_classes.count > 0;
    if (!knows_classes && lines_to_change(situation)) {
        return (Instruction){"use checkpointing", at_line(situation, "for each repeated block"),
                             "x = checkpoint(block, x, use_reentrant=False)",
                             .imports = IMPORT_CHECKPOINT};
    }
    return (Instruction){"checkpoint each repeated block", "once the model is built",
                         knows_classes ? wrap_by_class(situation)
                                       : "for m in blocks:\n    " WRAP_FORWARD,
                         .imports = "import functools; " IMPORT_CHECKPOINT};
}

static Instruction resize_batch(const Situation *situation) {
    Batches batches = batches_of(situation);
    if (batches.whole_batch == 0) {
        return (Instruction){batch_phrase(situation)};
    }
    return (Instruction){
        batch_phrase(situation), "where the training data is loaded",
        arena_printf(situation->arena, "batch_size=%" PRId64 ",", batches.whole_batch)};
}

static Instruction resize_eval_batch(const Situation *situation) {
    return set_eval_batch(situation, "batch_size", "where the evaluation's data is loaded");
}

static bool has_several_models(const ProgramFacts *facts) {
    ModuleId first = 0;
    for (size_t i = 0; i < facts->weights.count; i++) {
        ModuleId model = outermost_module(facts, facts->weights.items[i].module);
        if (first != 0 && model != 0 && model != first) {
            return true;
        }
        first = first != 0 ? first : model;
    }
    return false;
}

/* The loop around it stays as it is, and with it any accumulation, schedule and logging. */
Instruction split_batch_by_hand(const Situation *situation, BackwardCall backward) {
    Arena *arena = situation->arena;
    Batches batches = batches_of(situation);
    const char *dimension = is_time_first(&situation->facts->setup) ? ", dim=1" : "";
    const char *share = *dimension ? "xs.size(1) / x.size(1)" : "len(xs) / len(x)";
    const char *split = batches.batch > 0
                            ? arena_printf(arena, "split(%" PRId64 "%s)", batches.batch, dimension)
                            : arena_printf(arena, "chunk(%" PRId64 ")", batches.parts);
    return (Instruction){
        arena_printf(arena, "split each batch into %" PRId64, batches.parts),
        has_several_models(situation->facts)
            ? "in place of the calls of all models and the backward pass (keep any GradScaler)"
            : "in place of the forward and backward pass (keep any GradScaler)",
        arena_printf(arena, "for xs, ys in zip(x.%s, y.%s):\n    %s", split, split,
                     backward(arena, arena_printf(arena, "loss_fn(model(xs), ys) * %s", share)))};
}

static const char *backward_call(Arena *arena, const char *loss) {
    return arena_printf(arena, "(%s).backward()", loss);
}

static Instruction split_batch(const Situation *situation) {
    return split_batch_by_hand(situation, backward_call);
}

static Instruction replace_optimizer(const Situation *situation) {
    if (situation->advice->change.value == OPTIMIZER_SGD) {
        return (Instruction){"use SGD",
                             "in place of the optimizer, with a learning rate tuned anew",
                             "torch.optim.SGD(model.parameters(), lr=lr)"};
    }
    return (Instruction){"keep the state in 8 bits",
                         "in place of the optimizer, after pip install bitsandbytes",
                         "bitsandbytes.optim.AdamW8bit(model.parameters(), lr=lr)",
                         .imports = "import bitsandbytes"};
}

static Instruction shard(const Situation *situation) {
    return (Instruction){"shard the model",
                         arena_printf(situation->arena,
                                      "before the optimizer is made, under torchrun with %d GPUs",
                                      (int)situation->advice->change.value),
                         "for part in [*blocks, model]: fully_shard(part)",
                         .imports = "from torch.distributed.fsdp import fully_shard"};
}

static const char chunked_loss[] =
    "parts = zip(hidden.flatten(0, -2).chunk(8), targets.flatten().chunk(8))\n"
    "def part(h, y): return F.cross_entropy(head(h).float(), y, reduction=\"sum\")\n"
    "loss = sum(checkpoint(part, *p, use_reentrant=False) for p in parts) / (targets >= 0).sum()";

const FrameworkWords plain_words = {
    "PyTorch",
    {
        [CHANGE_ZERO_GRAD_FIRST] = {.of = zero_gradients},
        [CHANGE_RELEASE_OUTPUTS] = {.of = release},
        [CHANGE_FUSED_OPTIMIZER] = {.of = fuse},
        [CHANGE_FIX_LEAK] = {.of = stop_growth},
        [CHANGE_NO_GRAD] = {.of = drop_graph},
        [CHANGE_LOAD_ON_CPU] = {.of = load_on_cpu},
        [CHANGE_FREEZE] = {.of = freeze},
        [CHANGE_EFFICIENT_ATTENTION] = {.of = fuse_attention},
        [CHANGE_CHECKPOINT] = {.of = checkpoint},
        [CHANGE_BATCH] = {.of = resize_batch},
        [CHANGE_EMPTY_CACHE] = {{"release the cache", "before the capture",
                                 "torch.cuda.empty_cache()"}},
        [CHANGE_EVAL_BATCH] = {.of = resize_eval_batch},
        [CHANGE_CHUNKED_LOSS] = {{"take an eighth of the tokens at a time",
                                  "in place of the output layer and the loss", chunked_loss,
                                  .imports = IMPORT_CHECKPOINT}},
        [CHANGE_MICRO_BATCHES] = {.of = split_batch},
        [CHANGE_PURE_BF16] =
            {{"convert the model to bfloat16",
              "before it goes to the GPU; convert float inputs too, and drop any GradScaler",
              "model.to(torch.bfloat16)"}},
        [CHANGE_OPTIMIZER] = {.of = replace_optimizer},
        [CHANGE_SHARD] = {.of = shard},
    },
};
