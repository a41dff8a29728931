/* An optimizer's first step makes its state, and then perhaps a temporary for each weight. */
#include "allocator/rules.h"
#include "program/completion/optimizers.h"
#include "program/completion/parts.h"
#include "program/timeline/size_counts.h"

/* A plain snapshot shows the optimizer only if the OOM came within it. */
static OptimizerNeeds needs_without_facts(Draft *draft) {
    static const OptimizerFacts trainers_default = {"AdamW", "torch", .is_fused = ANSWER_YES};
    OptimizerNeeds needs =
        needs_by_stack(draft->account->attribution, request_at(draft->run, draft->failed)->stack);
    if (!needs.is_known && runs_under_trainer(draft) && draft->facts->optimizers.count == 0 &&
        VEC_LAST(&draft->program.visits).phase != PHASE_OPTIMIZER) {
        draft->completion->assumes_adamw = true;
        return needs_of_optimizer(&trainers_default);
    }
    return needs;
}

static SizeCounts sizes_alive(Arena *scratch, const Draft *draft, Category category,
                              uint32_t first) {
    SizeCounts sizes = {.ids = {.arena = scratch}};
    for (uint32_t i = first; i < draft_requests(draft); i++) {
        if (category_in(draft, i) == category && is_alive(draft, i)) {
            ++*size_count_of(&sizes, round_up(size_in(draft, i), BLOCK_ALIGNMENT));
        }
    }
    return sizes;
}

/* Makes some blocks for a weight, less those that the step had made before the OOM. */
static void make_missing(Draft *draft, SizeCounts *made, Sketch sketch, int count) {
    for (int i = 0; i < count; i++) {
        if (!size_count_take(made, round_up(sketch.size, BLOCK_ALIGNMENT))) {
            draft_make(draft, sketch);
        }
    }
}

static void make_blocks(Draft *draft, const LearnerVec *learners, OptimizerNeeds assumed,
                        Category category) {
    Arena *scratch = arena_new(draft->arena);
    bool is_state = category == CATEGORY_OPTIMIZER_STATE;
    SizeCounts made = sizes_alive(scratch, draft, category,
                                  is_state ? 0 : VEC_LAST(&draft->program.visits).first_request);
    for (size_t i = 0; i < learners->count; i++) {
        const Learner *learner = &learners->items[i];
        if (learner->is_tied) {
            continue;
        }
        OptimizerNeeds needs =
            learner->optimizer ? needs_of_optimizer(learner->optimizer) : assumed;
        if (!needs.is_known || !learner->optimizer) {
            draft_doubt(draft, COMPLETED_IN_PART);
        }
        Sketch sketch = {learner->bytes,
                         category,
                         {0, SCALES_WITH_WEIGHTS, learner->element_size},
                         learner->module};
        if (is_state && needs.state_element_size > 0) {
            sketch.size = state_block_size(needs, learner->bytes, learner->element_size);
            sketch.tensor.element_size = (uint8_t)needs.state_element_size;
        }
        make_missing(draft, &made, sketch, is_state ? needs.states : needs.temporaries);
    }
    arena_free(scratch);
}

void finish_update(Draft *draft, const LearnerVec *learners) {
    OptimizerNeeds assumed = needs_without_facts(draft);
    draft->program.visits.items[VEC_LAST(&draft->program.passes).backward].trains = true;
    if (VEC_LAST(&draft->program.visits).phase != PHASE_OPTIMIZER) {
        draft_open_visit(draft, draft_new_visit(draft, NEW_UPDATE));
    }
    make_blocks(draft, learners, assumed, CATEGORY_OPTIMIZER_STATE);
    make_blocks(draft, learners, assumed, CATEGORY_TEMPORARY);
    for (uint32_t i = VEC_LAST(&draft->program.visits).first_request; i < draft_requests(draft);
         i++) {
        if (category_in(draft, i) == CATEGORY_TEMPORARY) {
            draft_free(draft, i);
        }
    }
}
