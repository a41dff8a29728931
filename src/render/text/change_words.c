#include "render/text/change_words.h"

#include "base/text.h"
#include "base/units.h"
#include "render/text/prose.h"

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

const char *advice_cause(Arena *arena, const Advice *advice) {
    const char *size = arena_copy_text(arena, size_text(advice->bytes).text);
    switch (advice->change.kind) {
    case CHANGE_ZERO_GRAD_FIRST:
        return zero_grad_cause(arena, advice, size);
    case CHANGE_RELEASE_OUTPUTS:
        return release_cause(arena, advice, size);
    case CHANGE_FUSED_OPTIMIZER:
        return arena_printf(arena, "The optimizer's step makes %s of temporaries.", size);
    case CHANGE_FIX_LEAK:
        return arena_printf(arena, "%s has piled up from earlier rounds of a loop.", size);
    case CHANGE_NO_GRAD:
        return arena_printf(
            arena, "The model keeps about %s for a backward pass that the recording never shows.",
            size);
    case CHANGE_LOAD_ON_CPU:
        return arena_printf(
            arena, "A checkpoint that torch.load put on the GPU holds %s beside the model.", size);
    case CHANGE_EFFICIENT_ATTENTION:
        return arena_printf(arena, "Attention's score matrices take %s.", size);
    case CHANGE_CHECKPOINT:
        return arena_printf(
            arena, "The model's repeated blocks keep about %s for the backward pass.", size);
    case CHANGE_BATCH:
        return "Activations and inputs grow with the batch.";
    default:
        return "PyTorch does not release its cache while a graph is being captured.";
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
    case WAY_TRANSFORMERS:
        return "Pass optim=\"adamw_torch_fused\" to TrainingArguments";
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
    case WAY_TRANSFORMERS:
        return "Load the model with attn_implementation=\"sdpa\"";
    case WAY_NEED_WEIGHTS:
        return arena_printf(arena, "Pass need_weights=False to nn.MultiheadAttention%s", where);
    default:
        return arena_printf(arena, "Use F.scaled_dot_product_attention with a fused backend%s",
                            where);
    }
}

static const char *batch_action(Arena *arena, double factor) {
    return factor == 0.5 ? "Halve the batch"
                         : arena_printf(arena, "Make the batch %s times as large",
                                        decimal_text(factor, 6).text);
}

const char *advice_action(Arena *arena, const Advice *advice) {
    const char *where = at(arena, advice);
    switch (advice->change.kind) {
    case CHANGE_ZERO_GRAD_FIRST:
        return zero_grad_action(arena, advice);
    case CHANGE_RELEASE_OUTPUTS:
        return release_action(arena, advice);
    case CHANGE_FUSED_OPTIMIZER:
        return optimizer_action(arena, advice);
    case CHANGE_FIX_LEAK:
        return arena_printf(arena, "Stop keeping what %s makes from round to round",
                            advice->site.function ? advice->site.text : "the loop");
    case CHANGE_NO_GRAD:
        return arena_printf(arena, "Call the model%s under torch.no_grad()", where);
    case CHANGE_LOAD_ON_CPU:
        return arena_printf(arena, "Pass map_location=\"cpu\" to torch.load%s", where);
    case CHANGE_EFFICIENT_ATTENTION:
        return attention_action(arena, advice);
    case CHANGE_CHECKPOINT:
        return advice->clues.way == WAY_TRANSFORMERS
                   ? "Call model.gradient_checkpointing_enable()"
                   : arena_printf(arena, "Wrap each repeated block%s in torch.utils.checkpoint",
                                  where);
    case CHANGE_BATCH:
        return batch_action(arena, advice->change.factor);
    default:
        return "Call torch.cuda.empty_cache() before the capture";
    }
}

const char *advice_assumption(const Advice *advice) {
    switch (advice->change.kind) {
    case CHANGE_RELEASE_OUTPUTS:
        return advice->clues.takes_as_unsaved
                   ? "the backward pass does not need it (a trace cannot always tell)"
                   : NULL;
    case CHANGE_FIX_LEAK:
        return advice->clues.way == WAY_PILE_UP ? "nothing needs that memory later" : NULL;
    case CHANGE_NO_GRAD:
        return "no backward pass was meant to follow";
    case CHANGE_EFFICIENT_ATTENTION:
        return "a fused kernel takes the mask and data type";
    case CHANGE_CHECKPOINT:
        return "each block then keeps only its input";
    case CHANGE_BATCH:
        return "every input and activation is proportional to the batch";
    default:
        return NULL;
    }
}

const char *predicted_size(Arena *arena, const Advice *advice, int64_t bytes) {
    return arena_printf(arena, "%s%s",
                        change_basis(advice->change.kind) == BASIS_ESTIMATE ? "an estimated " : "",
                        size_text(bytes).text);
}

const char *advice_ending(Arena *arena, const Advice *advice) {
    static const char *const prices[CHANGE_KIND_COUNT] = {
        [CHANGE_CHECKPOINT] = " Each step is then slower.",
        [CHANGE_EFFICIENT_ATTENTION] = " The numerics change slightly.",
    };
    const char *assumption = advice_assumption(advice);
    const char *price = prices[advice->change.kind];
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

void statement_name_advice(Arena *arena, Statement *statement, const Advice *advice) {
    statement_name_site(arena, statement, advice->site);
    statement_name_site(arena, statement, advice->clues.second_line);
    statement_name_site(arena, statement, advice->holder);
}

Statement saving_statement(Arena *arena, const DeviceStudy *device, const ChangeSaving *saving) {
    const Advice *advice = &saving->advice;
    Statement statement = {FINDING_SAVING, advice_cause(arena, advice)};
    statement.remedy = arena_printf(
        arena, "%s: the peak falls from %s to %s%s", advice_action(arena, advice),
        size_text(device->summary->peak.bytes[MEASURE_ALLOCATED]).text,
        predicted_size(arena, advice, saving->peak_after), advice_ending(arena, advice));
    statement_name_advice(arena, &statement, advice);
    return statement;
}
