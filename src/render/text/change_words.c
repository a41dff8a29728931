#include "render/text/change_words.h"

#include "base/text.h"
#include "base/units.h"
#include "render/text/prose.h"

#include <string.h>

/* "a.py:1:f", "a.py:1:f and a.py:2:f", or NULL. */
static const char *lines_of(Arena *arena, const Advice *advice) {
    if (!advice->site.function) {
        return NULL;
    }
    Site second = advice->clues.second_line;
    return second.text ? arena_printf(arena, "%s and %s", advice->site.text, second.text)
                       : advice->site.text;
}

/* " at a.py:1:f", or nothing. */
static const char *at(Arena *arena, const Advice *advice) {
    const char *lines = lines_of(arena, advice);
    return lines ? arena_printf(arena, " at %s", lines) : "";
}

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

static const char *zero_grad_action(Arena *arena, const Advice *advice) {
    if (advice->clues.way == WAY_SET_TO_NONE) {
        return "Call zero_grad(set_to_none=True) before the forward pass";
    }
    return arena_printf(arena, "Call zero_grad()%s %s",
                        advice->site.function ? arena_printf(arena, " (%s)", advice->site.text)
                                              : "",
                        advice->clues.way == WAY_AFTER_STEP ? "right after the optimizer's step()"
                                                            : "before the forward pass");
}

static const char *release_action(Arena *arena, const Advice *advice) {
    const char *where = at(arena, advice);
    if (advice->clues.way == WAY_AFTER_OOM) {
        return arena_printf(arena,
                            "Set the output and loss%s to None when you catch the error, and "
                            "retry outside the except block",
                            where);
    }
    if (advice->clues.keeps_graph) {
        return arena_printf(arena,
                            "Detach any state that goes on to the next step and drop retain_graph, "
                            "or del the output and loss%s at the end of each step",
                            where);
    }
    return advice->clues.frees_before_backward
               ? arena_printf(arena, "Delete (del) the output of the call%s before its backward()",
                              where)
               : arena_printf(arena, "Delete (del) the output of the call%s once it has been used",
                              where);
}

static const char *optimizer_action(Arena *arena, const Advice *advice) {
    const char *where = at(arena, advice);
    const char *optimizer =
        *where ? arena_printf(arena, "the optimizer that steps%s", where) : "the optimizer";
    switch (advice->clues.way) {
    case WAY_NO_FOREACH:
        return arena_printf(arena, "Create %s with foreach=False (it has no fused form)",
                            optimizer);
    case WAY_OTHER_OPTIMIZER:
        return arena_printf(arena, "Replace %s with one that takes fused=True", optimizer);
    case WAY_IN_PLACE:
        return arena_printf(arena, "Update in place%s, or use one of torch.optim's with fused=True",
                            where);
    default:
        return arena_printf(arena, "Create %s with fused=True", optimizer);
    }
}

static const char *attention_action(Arena *arena, const Advice *advice) {
    const char *where = at(arena, advice);
    switch (advice->clues.way) {
    case WAY_NEED_WEIGHTS:
        return arena_printf(arena, "Pass need_weights=False to nn.MultiheadAttention%s", where);
    default:
        return arena_printf(arena, "Use F.scaled_dot_product_attention with a fused backend%s",
                            where);
    }
}

static const char *batch_action(Arena *arena, const Advice *advice) {
    double factor = advice->change.value;
    return factor == 0.5 ? "Halve the batch"
                         : arena_printf(arena, "Make the batch %s times as large",
                                        decimal_text(factor, 6).text);
}

static const char *leak_action(Arena *arena, const Advice *advice) {
    return arena_printf(arena, "Stop keeping what %s makes from round to round",
                        advice->site.function ? advice->site.text : "the loop");
}

static const char *release_assumption(const Advice *advice) {
    return advice->clues.takes_as_unsaved
               ? "the backward pass does not need it (a trace cannot always tell)"
               : NULL;
}

static const char *leak_assumption(const Advice *advice) {
    return advice->clues.way == WAY_PILE_UP ? "nothing needs that memory later" : NULL;
}

/* Each part is a text, or else a function for one that depends on the clues. */
typedef struct {
    const char *cause;  /* a '$' in it stands for the bytes at stake */
    const char *action; /* a '$' in it stands for " at" and the line */
    const char *assumption;
    const char *price;
    const char *(*cause_of)(Arena *arena, const Advice *advice, const char *size);
    const char *(*action_of)(Arena *arena, const Advice *advice);
    const char *(*assumption_of)(const Advice *advice);
} ChangeWords;

static const ChangeWords change_words[CHANGE_KIND_COUNT] = {
    [CHANGE_ZERO_GRAD_FIRST] = {.cause_of = zero_grad_cause, .action_of = zero_grad_action},
    [CHANGE_RELEASE_OUTPUTS] = {.cause_of = release_cause,
                                .action_of = release_action,
                                .assumption_of = release_assumption},
    [CHANGE_FUSED_OPTIMIZER] = {"The optimizer's step makes $ of temporaries.",
                                .action_of = optimizer_action},
    [CHANGE_FIX_LEAK] = {"$ has piled up from earlier rounds of a loop.", .action_of = leak_action,
                         .assumption_of = leak_assumption},
    [CHANGE_NO_GRAD] =
        {"The model keeps about $ for a backward pass that the recording never shows.",
         "Call the model$ under torch.no_grad()", "no backward pass was meant to follow"},
    [CHANGE_LOAD_ON_CPU] = {"A checkpoint that torch.load put on the GPU holds $ beside the model.",
                            "Pass map_location=\"cpu\" to torch.load$"},
    [CHANGE_EFFICIENT_ATTENTION] = {"Attention's score matrices take $.", NULL,
                                    "a fused kernel takes the mask and data type",
                                    " The numerics change slightly.",
                                    .action_of = attention_action},
    [CHANGE_CHECKPOINT] = {"The model's repeated blocks keep about $ for the backward pass.",
                           "Wrap each repeated block$ in torch.utils.checkpoint",
                           "each block then keeps only its input", " Each step is then slower."},
    [CHANGE_BATCH] = {"Activations and inputs grow with the batch.", NULL,
                      "every input and activation is proportional to the batch",
                      .action_of = batch_action},
    [CHANGE_EMPTY_CACHE] = {"PyTorch does not release its cache while a graph is being captured.",
                            "Call torch.cuda.empty_cache() before the capture"},
    [CHANGE_EVAL_BATCH] = {"The evaluation's activations grow with its batch.",
                           "Use a smaller batch for the evaluation",
                           "its inputs and activations are proportional to its batch"},
    [CHANGE_CHUNKED_LOSS] = {"The logits and their gradients take about $.",
                             "Run the output layer and the loss on an eighth of the tokens at a "
                             "time, each part in torch.utils.checkpoint with use_reentrant=False",
                             "nothing else needs all the logits", " Each step is then slower."},
    [CHANGE_MICRO_BATCHES] = {"Activations and inputs grow with the batch.",
                              "Split each batch into micro-batches, and let their gradients add up",
                              "every input and activation is proportional to the batch"},
    [CHANGE_PURE_BF16] = {"Weights, gradients and state take four bytes an element.",
                          "Convert the model to torch.bfloat16, and turn autocast off",
                          "the weights are float32 now", " The results change."},
    [CHANGE_OPTIMIZER] = {"The optimizer's state takes about $.",
                          "Replace the optimizer with one that keeps less state", NULL,
                          " The results change."},
    [CHANGE_SHARD] = {"Each GPU holds all the weights, gradients and state.",
                      "Apply FSDP's fully_shard to each repeated block, and then to the model",
                      "each GPU has a batch of this size"},
};

typedef struct {
    const char *name;
    const char *actions[CHANGE_KIND_COUNT]; /* where it has an option for the change */
} FrameworkWords;

static const FrameworkWords framework_words[FRAMEWORK_COUNT] = {
    [FRAMEWORK_TRAINER] = {"Trainer",
                           {[CHANGE_FUSED_OPTIMIZER] =
                                "Pass optim=\"adamw_torch_fused\" to TrainingArguments"}},
    [FRAMEWORK_LIGHTNING] = {"Lightning"},
    [FRAMEWORK_FABRIC] = {"Fabric"},
    [FRAMEWORK_ACCELERATE] = {"accelerate"},
    [FRAMEWORK_DIFFUSERS] = {"diffusers"},
    [FRAMEWORK_TRANSFORMERS] = {"transformers",
                                {[CHANGE_EFFICIENT_ATTENTION] =
                                     "Load the model with attn_implementation=\"sdpa\"",
                                 [CHANGE_CHECKPOINT] =
                                     "Call model.gradient_checkpointing_enable()"}},
    [FRAMEWORK_PEFT] = {"PEFT"},
    [FRAMEWORK_TORCHMETRICS] = {"torchmetrics"},
};

const char *framework_name(Framework framework) {
    return framework_words[framework].name;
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

const char *advice_action(Arena *arena, const Advice *advice) {
    for (Framework framework = 0; framework < FRAMEWORK_COUNT; framework++) {
        const char *action = framework_words[framework].actions[advice->change.kind];
        if (action && uses_framework(advice->clues.frameworks, framework)) {
            return action;
        }
    }
    const ChangeWords *words = &change_words[advice->change.kind];
    return words->action ? filled_in(arena, words->action, at(arena, advice))
                         : words->action_of(arena, advice);
}

const char *advice_assumption(const Advice *advice) {
    const ChangeWords *words = &change_words[advice->change.kind];
    return words->assumption_of ? words->assumption_of(advice) : words->assumption;
}

const char *predicted_size(Arena *arena, const Advice *advice, int64_t bytes) {
    return arena_printf(arena, "%s%s",
                        change_rows[advice->change.kind].basis == BASIS_ESTIMATE ? "an estimated "
                                                                                 : "",
                        size_text(bytes).text);
}

const char *advice_ending(Arena *arena, const Advice *advice) {
    const char *assumption = advice_assumption(advice);
    const char *price = change_words[advice->change.kind].price;
    return arena_printf(arena, "%s%s.%s", assumption ? ", if " : "", assumption ? assumption : "",
                        price ? price : "");
}

const char *setting_action(Arena *arena, const SettingOption *option) {
    if (!*option->conf) {
        return arena_printf(arena, "Remove %s from PYTORCH_CUDA_ALLOC_CONF", option->key);
    }
    return arena_printf(arena, "Set PYTORCH_CUDA_ALLOC_CONF=%s%s", shell_word(arena, option->conf),
                        option->value ? "" : arena_printf(arena, " (without %s)", option->key));
}

const char *setting_price(const SettingOption *option) {
    if (!option->value) {
        return "free";
    }
    if (text_equal(option->key, "max_split_size_mb")) {
        return "more cudaMalloc and cudaFree calls";
    }
    return text_equal(option->key, "expandable_segments") ? "slower to grow; may hinder CUDA IPC"
                                                          : "larger blocks";
}

const char *price_phrase(Price price) {
    static const char *const phrases[] = {"free", "slower", "different numerics", "not recorded"};
    return phrases[price];
}

void statement_name_plan(Arena *arena, Statement *statement, const Plan *plan) {
    for (size_t i = 0; i < plan->changes.count; i++) {
        const Advice *advice = &plan->changes.items[i];
        statement_name_site(arena, statement, advice->site);
        statement_name_site(arena, statement, advice->clues.second_line);
        statement_name_site(arena, statement, advice->holder);
    }
}

Statement saving_statement(Arena *arena, const DeviceStudy *device, const Plan *saving) {
    const Advice *advice = saving->changes.items;
    Statement statement = {FINDING_SAVING, advice_cause(arena, advice)};
    statement.remedy =
        arena_printf(arena, "%s: the peak falls from %s to %s%s", advice_action(arena, advice),
                     size_text(device->summary->peak.bytes[MEASURE_ALLOCATED]).text,
                     predicted_size(arena, advice, saving->peak), advice_ending(arena, advice));
    statement_name_plan(arena, &statement, saving);
    return statement;
}
