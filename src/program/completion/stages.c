/* Training and evaluation call the same model. They differ in their batch, and in what is kept. */
#include "program/completion/copying.h"
#include "program/completion/parts.h"

/* With no graph, a block goes once about this many more have been made from it. */
enum { BLOCKS_IN_USE = 4 };

typedef struct {
    Copying copying;
    Window moments;
    Scaling scaling;
} Restaging;

static Restaging restaging_of(Arena *scratch, Draft *draft, size_t pass, Scaling scaling) {
    const Setup *setup = &draft->facts->setup;
    Restaging restaging = {copying_new(scratch, draft),
                           pass_moments(&draft->program, &draft->program.passes.items[pass]),
                           scaling};
    if (setup->batch > 0 && setup->eval_batch > 0) {
        double larger = (double)setup->eval_batch / (double)setup->batch;
        restaging.copying.batch_factor = scaling == SCALES_WITH_EVAL_BATCH ? larger : 1 / larger;
    }
    return restaging;
}

/* Returns the copy of the request that is born at a moment, or NO_INDEX. */
static uint32_t copy_birth(Restaging *restaging, Moment moment) {
    Draft *draft = restaging->copying.draft;
    uint32_t source = draft->owners.items[moment];
    if (source == NO_INDEX || request_at(draft->run, source)->born != moment) {
        return NO_INDEX;
    }
    uint32_t copy = copy_request(&restaging->copying, source);
    if (copy != NO_INDEX && follows_a_batch(draft->tensors.items[copy])) {
        draft->tensors.items[copy].scaling = (uint8_t)restaging->scaling;
    }
    return copy;
}

/* Autocast's cache keeps its copies, and the logits all meet in the loss. */
void evaluate_like(Draft *draft, size_t training_pass) {
    Arena *scratch = arena_new(draft->arena);
    Restaging restaging = restaging_of(scratch, draft, training_pass, SCALES_WITH_EVAL_BATCH);
    draft_open_pass(draft, draft_new_visit(draft, NEW_EVALUATION), ANSWER_NO);
    uint32_t first = draft_requests(draft);
    IndexVec unsaved = {0};
    for (Moment moment = restaging.moments.first; moment <= restaging.moments.last; moment++) {
        uint32_t copy = copy_birth(&restaging, moment);
        if (copy == NO_INDEX) {
            copy_moments(&restaging.copying, (Window){moment, moment});
            continue;
        }
        Tensor *tensor = &draft->tensors.items[copy];
        bool is_cached = category_in(draft, copy) == CATEGORY_AUTOCAST_COPY &&
                         draft->lives.items[copy].is_cached_cast;
        bool goes_soon = (tensor->roles & TENSOR_SAVED) && !(tensor->roles & TENSOR_LOGITS) &&
                         !is_cached && !request_has(&draft->program, copy, CUE_CACHE);
        tensor->roles &= (uint8_t)~TENSOR_SAVED;
        if (goes_soon) {
            VEC_PUSH(scratch, &unsaved, copy);
        }
        size_t in_use = tensor->roles & TENSOR_LOGITS ? 1 : BLOCKS_IN_USE;
        for (size_t i = unsaved.count > BLOCKS_IN_USE + 1 ? unsaved.count - BLOCKS_IN_USE - 1 : 0;
             i + in_use < unsaved.count; i++) {
            draft_free(draft, unsaved.items[i]);
        }
    }
    for (uint32_t i = first; i < draft_requests(draft); i++) {
        draft_free(draft, i);
    }
    arena_free(scratch);
}

void train_like(Draft *draft, size_t evaluation_pass) {
    Arena *scratch = arena_new(draft->arena);
    Restaging restaging = restaging_of(scratch, draft, evaluation_pass, SCALES_WITH_BATCH);
    Visit visit =
        *visit_at(&draft->program, draft->program.passes.items[evaluation_pass].first_visit);
    visit.stage = STAGE_TRAINING;
    draft_open_pass(draft, visit, ANSWER_YES);
    double owed = 0;
    for (Moment moment = restaging.moments.first; moment <= restaging.moments.last; moment++) {
        uint32_t copy = copy_birth(&restaging, moment);
        if (copy == NO_INDEX || !follows_a_batch(draft->tensors.items[copy])) {
            continue;
        }
        owed += SAVED_SHARE * (double)size_in(draft, copy);
        if (owed * 2 >= (double)size_in(draft, copy)) {
            owed -= (double)size_in(draft, copy);
        } else {
            draft_free(draft, copy);
        }
    }
    draft_doubt(draft, COMPLETED_ROUGHLY);
    arena_free(scratch);
}
