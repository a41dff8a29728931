#include "render/text/change_words.h"

#include "base/units.h"

#include <string.h>

static const char *release_cause(Arena *arena, const Advice *advice, const char *size) {
    if (advice->clues.way == WAY_AFTER_OOM) {
        return arena_printf(arena,
                            "A pass that ran out of memory earlier still holds %s: its graph lives "
                            "as long as its loss or the exception does.",
                            size);
    }
    if (advice->clues.keeps_graph) {
        return arena_printf(arena,
                            "A whole pass's activations (%s) stay alive after its backward pass, "
                            "as they do with retain_graph=True.",
                            size);
    }
    if (!advice->clues.frees_before_backward) {
        return arena_printf(arena,
                            "The output of an earlier call of the model, with all that it holds "
                            "(%s), is still in a variable.",
                            size);
    }
    return arena_printf(
        arena, "A variable keeps %s of the model's output%s alive after its last use.", size,
        advice->holder.function ? arena_printf(arena, ", mostly from %s,", advice->holder.text)
                                : "");
}

static const char *zero_grad_cause(Arena *arena, const Advice *advice, const char *size) {
    switch (advice->clues.way) {
    case WAY_SET_TO_NONE:
        return arena_printf(
            arena,
            "Gradients are never set to None, so %s of them are alive before they are needed.",
            size);
    case WAY_AFTER_STEP:
        return arena_printf(
            arena, "Gradients that the optimizer has used (%s) are alive through later passes.",
            size);
    default:
        return arena_printf(arena, "Last step's gradients (%s) are alive through the forward pass.",
                            size);
    }
}

static const char *growth_cause(Arena *arena, const Advice *advice, const char *size) {
    return advice->clues.way == WAY_GATHERED
               ? arena_printf(arena, "The evaluation has gathered %s of predictions.", size)
               : arena_printf(arena, "%s has piled up from earlier rounds of a loop.", size);
}

static const char *checkpoint_cause(Arena *arena, const Advice *advice, const char *size) {
    return arena_printf(arena, "%s keep about %s for the backward pass.",
                        advice->clues.way == WAY_TRAINING_MODE
                            ? "Checkpointing is on but does nothing in eval mode, so the blocks"
                            : "The model's repeated blocks",
                        size);
}

static const char *batch_label(Change change) {
    return change.value == 0.5 ? "Half the batch"
           : change.value < 1  ? "Smaller batch"
                               : "Larger batch";
}

static const char *eval_batch_label(Change change) {
    return change.value == 0.5 ? "Half the evaluation's batch"
           : change.value < 1  ? "Smaller evaluation batch"
                               : "Larger evaluation batch";
}

static const char *optimizer_label(Change change) {
    return change.value == OPTIMIZER_SGD ? "SGD without momentum" : "8-bit optimizer";
}

/* A text, or else a function for one that depends on the change or its clues. What to type is in
 * instructions/, with a row for each framework. */
typedef struct {
    const char *label;
    const char *cause; /* a '$' in it stands for the bytes at stake */
    const char *assumption;
    const char *price;
    const char *(*label_of)(Change change);
    const char *(*cause_of)(Arena *arena, const Advice *advice, const char *size);
} ChangeWords;

static const char is_slower[] = "Each step is then slower.";
static const char changes_results[] = "The results change.";
static const char grows_with_batch[] = "Activations and inputs grow with the batch.";
static const char is_proportional[] = "every input and activation is proportional to the batch";

static const ChangeWords change_words[CHANGE_KIND_COUNT] = {
    [CHANGE_ZERO_GRAD_FIRST] = {"Earlier zero_grad()", .cause_of = zero_grad_cause},
    [CHANGE_RELEASE_OUTPUTS] = {"Outputs deleted after use", .cause_of = release_cause},
    [CHANGE_FUSED_OPTIMIZER] = {"No optimizer temporaries",
                                "The optimizer's step makes $ of temporaries."},
    [CHANGE_FIX_LEAK] = {"Nothing kept between rounds", .cause_of = growth_cause},
    [CHANGE_NO_GRAD] = {"No autograd graph",
                        "The model keeps about $ for a backward pass that is not in the recording.",
                        "no backward pass was meant to follow"},
    [CHANGE_LOAD_ON_CPU] =
        {"Saved weights loaded on the CPU",
         "A checkpoint that torch.load put on the GPU holds $ beside the model."},
    [CHANGE_FREEZE] =
        {"Unused weights frozen",
         "Weights that no optimizer owns keep about $ for gradients that nothing uses."},
    [CHANGE_EFFICIENT_ATTENTION] = {"Fused attention", "Attention's score matrices take $.",
                                    "a fused kernel takes the mask and data type",
                                    "The numerics change slightly."},
    [CHANGE_CHECKPOINT] = {"Gradient checkpointing", NULL, "each block then keeps only its input",
                           is_slower, .cause_of = checkpoint_cause},
    [CHANGE_BATCH] = {NULL, grows_with_batch, is_proportional, changes_results, batch_label},
    [CHANGE_EMPTY_CACHE] = {"Cache released before capture",
                            "PyTorch does not release its cache while a graph is being captured."},
    [CHANGE_EVAL_BATCH] = {NULL, "The evaluation's activations grow with its batch.",
                           "its inputs and activations are proportional to its batch",
                           "The evaluation is then slower.", eval_batch_label},
    [CHANGE_CHUNKED_LOSS] = {"Loss in chunks",
                             "Making the logits of all tokens at once costs about $.",
                             "nothing else needs all the logits", is_slower},
    [CHANGE_MICRO_BATCHES] = {"Micro-batches", grows_with_batch, is_proportional, is_slower},
    [CHANGE_PURE_BF16] = {"Pure bfloat16",
                          "Weights, gradients and state take four bytes an element.",
                          "the weights are float32 now", changes_results},
    [CHANGE_OPTIMIZER] = {NULL, "The optimizer's state takes about $.", NULL, changes_results,
                          optimizer_label},
    [CHANGE_SHARD] = {"Sharding with FSDP", "Each GPU holds all the weights, gradients and state.",
                      "each GPU has a batch of this size", is_slower},
};

const char *change_label(Change change) {
    const ChangeWords *words = &change_words[change.kind];
    return words->label ? words->label : words->label_of(change);
}

const char *label_of_name(const char *name) {
    Change change;
    return change_named(name, &change) ? change_label(change) : name;
}

static const char *filled_in(Arena *arena, const char *text, const char *value) {
    const char *gap = strchr(text, '$');
    return gap ? arena_printf(arena, "%.*s%s%s", (int)(gap - text), text, value, gap + 1) : text;
}

const char *advice_cause(Arena *arena, const Advice *advice) {
    const ChangeWords *words = &change_words[advice->change.kind];
    ShortText size = size_text(advice->bytes);
    return words->cause ? filled_in(arena, words->cause, size.text)
                        : words->cause_of(arena, advice, size.text);
}

const char *remedy_cause(Arena *arena, const Plan *plan) {
    const Advice *advice = plan->changes.count == 1 ? plan->changes.items : NULL;
    ChangeKind kind = advice ? advice->change.kind : CHANGE_KIND_COUNT;
    bool is_news = advice && change_rows[kind].parameter == PARAMETER_NONE &&
                   kind != CHANGE_FIX_LEAK && (advice->bytes > 0 || kind == CHANGE_EMPTY_CACHE);
    return is_news ? arena_printf(arena, "%s ", advice_cause(arena, advice)) : "";
}

const char *advice_assumption(const Advice *advice) {
    if (advice->clues.takes_as_unsaved) {
        return "the backward pass does not need it (a trace cannot always tell)";
    }
    return advice->clues.way == WAY_PILE_UP ? "nothing needs that memory later"
                                            : change_words[advice->change.kind].assumption;
}

const char *advice_price(const Advice *advice) {
    const ChangeClues *clues = &advice->clues;
    if (clues->has_batch_norm) {
        return "Batch norm then sees one micro-batch at a time, so the results change.";
    }
    if (clues->has_loss_across_batch) {
        return "The loss then compares samples only within a micro-batch, so the results change.";
    }
    if (clues->hides_loss) {
        return "Each step is then slower, and a loss that compares samples, such as a contrastive "
               "one, would change.";
    }
    if (clues->way == WAY_TRAINING_MODE) {
        return "That also turns dropout on, and each step is then slower.";
    }
    if (clues->repeats_batch_norm) {
        return "Each step is then slower, and batch norm updates its running averages twice.";
    }
    Price price = change_price(advice->change.kind, clues);
    if (price == change_rows[advice->change.kind].price) {
        return change_words[advice->change.kind].price;
    }
    return price == PRICE_SLOWER ? is_slower : changes_results;
}

const char *plan_prices(Arena *arena, const Plan *plan, const char *opening) {
    const char *text = opening;
    for (size_t i = 0; i < plan->changes.count; i++) {
        const Advice *advice = &plan->changes.items[i];
        const char *price = advice->has_effect ? advice_price(advice) : NULL;
        text = price && !strstr(text, price) ? arena_printf(arena, "%s %s", text, price) : text;
    }
    return text;
}

const char *predicted_size(Arena *arena, const Plan *plan, int64_t bytes) {
    return arena_printf(arena, "%s%s", plan_basis(plan) == BASIS_ESTIMATE ? "about " : "",
                        size_text(bytes).text);
}

const char *price_phrase(Price price) {
    static const char *const phrases[] = {"free", "slower", "changes results", "not recorded"};
    return phrases[price];
}
