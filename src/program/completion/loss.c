/* Cross-entropy over a vocabulary makes the logits and their log-softmax, which is saved. Where
 * they have 16 bits, transformers widens them first. Autocast widens the log-softmax instead, and
 * that copy is saved too. */
#include "allocator/rules.h"
#include "program/completion/parts.h"

enum { HALF = 2, FULL = 4 };

/* The size of a failed request is rounded up. */
static bool has_numbers(int64_t size, int64_t numbers, int element_size) {
    return size >= numbers * element_size && size - numbers * element_size < BLOCK_ALIGNMENT;
}

static IndexVec logits_so_far(Arena *scratch, const Draft *draft, int64_t numbers) {
    RequestRange range = pass_requests(&draft->program, &VEC_LAST(&draft->program.passes));
    IndexVec found = {0};
    for (uint32_t i = range.first; i < range.end; i++) {
        int64_t size = size_in(draft, i);
        if (is_alive(draft, i) && !has_role(draft->account, i, TENSOR_CAST) &&
            category_in(draft, i) != CATEGORY_AUTOCAST_COPY &&
            (has_numbers(size, numbers, HALF) || has_numbers(size, numbers, FULL))) {
            VEC_PUSH(scratch, &found, i);
        }
    }
    return found;
}

/* Trainer lets go of the model's output before the backward pass, and most programs do not. */
static void describe_logits(Draft *draft, const IndexVec *logits, int64_t numbers, size_t unsaved) {
    bool evaluates = VEC_LAST(&draft->program.passes).stage == STAGE_EVALUATION;
    for (size_t i = 0; i < logits->count; i++) {
        uint32_t request = logits->items[i];
        bool is_saved = i >= unsaved;
        bool is_output = i == 0 && !runs_under_trainer(draft);
        Tensor tensor = {TENSOR_LOGITS | (is_saved ? TENSOR_SAVED : 0) |
                             (is_output ? TENSOR_OUTPUT : 0),
                         evaluates ? SCALES_WITH_EVAL_BATCH : SCALES_WITH_BATCH,
                         (uint8_t)(size_in(draft, request) / numbers)};
        draft_describe(draft, request,
                       is_saved || is_output ? CATEGORY_ACTIVATION : CATEGORY_TEMPORARY, tensor);
        if (!is_saved && !is_output) {
            draft_free(draft, request);
        }
    }
}

void finish_loss(Draft *draft, int64_t numbers) {
    Arena *scratch = arena_new(draft->arena);
    IndexVec logits = logits_so_far(scratch, draft, numbers);
    if (logits.count > 0) {
        bool is_half = has_numbers(size_in(draft, logits.items[0]), numbers, HALF);
        bool widens_first =
            is_half && uses_framework(draft->program.cues->frameworks, FRAMEWORK_TRANSFORMERS);
        bool widens_last = is_half && !widens_first && is_mixed_precision(draft);
        Sketch sketch = sketch_of(draft, logits.items[0]);
        while (logits.count < 2U + (widens_first || widens_last)) {
            sketch.size = widens_first || logits.count == 2 ? numbers * FULL : sketch.size;
            uint32_t made = draft_make(draft, sketch);
            VEC_PUSH(scratch, &logits, made);
        }
        describe_logits(draft, &logits, numbers, logits.count - 1 - widens_last);
    }
    arena_free(scratch);
}
