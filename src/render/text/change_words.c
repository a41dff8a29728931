#include "render/text/change_words.h"

#include "base/units.h"
#include "render/text/compare_phrases.h"
#include "render/text/prose.h"

#include <string.h>

/* " at a.py:1:f", or nothing. */
static const char *at(Arena *arena, Site site) {
    return site.function ? arena_printf(arena, " at %s", site.text) : "";
}

static const char *release_cause(Arena *arena, const Advice *advice, const char *size) {
    if (advice->clues.keeps_graph) {
        return arena_printf(
            arena,
            "A whole pass's activations (%s) stay alive after its backward pass, as they do with "
            "retain_graph=True.",
            size);
    }
    return arena_printf(
        arena, "A variable keeps %s of the model's results%s alive after their last use.", size,
        advice->holder.function ? arena_printf(arena, ", mostly from %s,", advice->holder.text)
                                : "");
}

const char *advice_cause(Arena *arena, const Advice *advice) {
    const char *size = arena_copy_text(arena, size_text(advice->bytes).text);
    switch (advice->change.kind) {
    case CHANGE_ZERO_GRAD_FIRST:
        return arena_printf(
            arena,
            advice->clues.zeroes_in_place
                ? "Gradients are never set to None, so %s of them are alive before they are needed."
                : "Last step's gradients (%s) are alive through the forward pass.",
            size);
    case CHANGE_RELEASE_OUTPUTS:
        return release_cause(arena, advice, size);
    case CHANGE_FUSED_OPTIMIZER:
        return arena_printf(arena, "The optimizer's step makes %s of temporaries.", size);
    case CHANGE_FIX_LEAK:
        return arena_printf(arena, "%s is kept from earlier rounds.", size);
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
    if (advice->clues.zeroes_in_place) {
        return "Call zero_grad(set_to_none=True) before the forward pass";
    }
    return advice->site.function
               ? arena_printf(arena, "Call zero_grad() (%s) before the forward pass",
                              advice->site.text)
               : "Call zero_grad() before the forward pass";
}

static const char *release_action(Arena *arena, const Advice *advice) {
    const char *line = advice->site.function ? advice->site.text : "the model";
    if (advice->clues.keeps_graph) {
        return arena_printf(
            arena, "Drop retain_graph, or del what %s returns at the end of each step", line);
    }
    return arena_printf(arena, "Delete what %s returns (del) %s", line,
                        advice->clues.frees_before_backward ? "before calling backward()"
                                                            : "once it has been used");
}

static const char *batch_action(Arena *arena, double factor) {
    return factor == 0.5 ? "Halve the batch"
                         : arena_printf(arena, "Make the batch %s times as large",
                                        decimal_text(factor, 6).text);
}

const char *advice_action(Arena *arena, const Advice *advice) {
    const char *where = at(arena, advice->site);
    switch (advice->change.kind) {
    case CHANGE_ZERO_GRAD_FIRST:
        return zero_grad_action(arena, advice);
    case CHANGE_RELEASE_OUTPUTS:
        return release_action(arena, advice);
    case CHANGE_FUSED_OPTIMIZER:
        return arena_printf(arena,
                            advice->clues.is_own_optimizer
                                ? "Update in place%s, or use one of torch.optim's with fused=True"
                                : "Give the optimizer that steps%s fused=True (or foreach=False if "
                                  "it has no such option)",
                            where);
    case CHANGE_FIX_LEAK:
        return arena_printf(arena, "Stop keeping what %s makes from round to round",
                            advice->site.function ? advice->site.text : "the loop");
    case CHANGE_NO_GRAD:
        return arena_printf(arena, "Call the model%s under torch.no_grad()", where);
    case CHANGE_LOAD_ON_CPU:
        return arena_printf(arena, "Pass map_location=\"cpu\" to torch.load%s", where);
    case CHANGE_EFFICIENT_ATTENTION:
        return arena_printf(arena, "Use F.scaled_dot_product_attention with a fused backend%s",
                            where);
    case CHANGE_CHECKPOINT:
        return arena_printf(arena, "Wrap each repeated block%s in torch.utils.checkpoint", where);
    case CHANGE_BATCH:
        return batch_action(arena, advice->change.factor);
    default:
        return "Call torch.cuda.empty_cache() before the capture";
    }
}

const char *advice_assumption(const Advice *advice) {
    switch (advice->change.kind) {
    case CHANGE_RELEASE_OUTPUTS:
        return advice->clues.frees_before_backward
                   ? "This assumes that the backward pass does not need that tensor, which a trace "
                     "cannot always show."
                   : "This assumes that the program does not use those tensors again.";
    case CHANGE_NO_GRAD:
        return "The estimate assumes that no backward pass is to follow, and that each block is "
               "freed once the next few "
               "are made.";
    case CHANGE_EFFICIENT_ATTENTION:
        return "The estimate assumes that a fused kernel fits the mask and data type, and keeps no "
               "scores.";
    case CHANGE_CHECKPOINT:
        return "The estimate assumes that each block keeps only its input and is run again in the "
               "backward pass.";
    case CHANGE_BATCH:
        return "The estimate assumes that every input and activation is proportional to the batch.";
    default:
        return NULL;
    }
}

const char *setting_action(Arena *arena, const SettingOption *option) {
    if (!*option->conf) {
        return arena_printf(arena, "Remove %s from PYTORCH_CUDA_ALLOC_CONF", option->key);
    }
    return arena_printf(arena, "Set PYTORCH_CUDA_ALLOC_CONF=%s%s", shell_word(arena, option->conf),
                        option->value ? "" : arena_printf(arena, " (without %s)", option->key));
}

const char *price_phrase(Price price) {
    static const char *const phrases[] = {"free", "slower", "different numerics", "not recorded"};
    return phrases[price];
}

Statement saving_statement(Arena *arena, const DeviceStudy *device, const ChangeSaving *saving) {
    const Advice *advice = &saving->advice;
    ChangeKind kind = advice->change.kind;
    Price price = change_price(kind);
    Statement statement = {FINDING_SAVING, advice_cause(arena, advice)};
    statement.remedy = arena_printf(
        arena, "%s: the peak falls from %s to %s%s%s.", advice_action(arena, advice),
        size_text(device->summary->peak.bytes[MEASURE_ALLOCATED]).text,
        change_basis(kind) == BASIS_ESTIMATE ? "about " : "", size_text(saving->peak_after).text,
        price == PRICE_SLOWER     ? ", and each step is slower"
        : price == PRICE_NUMERICS ? ", with slightly different numerics"
                                  : "");
    if (advice_assumption(advice)) {
        VEC_PUSH(arena, &statement.evidence, advice_assumption(advice));
    }
    statement_name_site(arena, &statement, advice->site);
    statement_name_site(arena, &statement, advice->holder);
    return statement;
}
