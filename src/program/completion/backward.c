/* A backward pass goes through what was saved, last first. At each block it holds the gradient that
 * came in and makes the one that goes out, and on the way it makes the weights' gradients. */
#include "program/completion/parts.h"
#include "program/timeline/roles.h"
#include "program/timeline/size_counts.h"

/* With a few small gradients, those may be all that there will be, as with adapters. */
enum { LEAST_TRAINED_FRACTION = 10 };
/* A mask or a statistic beside the gradient that flows has no gradient of its own. */
enum { NEGLIGIBLE_FRACTION = 64 };

static void add_recorded_learners(Arena *scratch, const Draft *draft, LearnerVec *learners) {
    const ProgramFacts *facts = draft->facts;
    for (size_t i = 0; i < facts->weights.count; i++) {
        const Weight *weight = &facts->weights.items[i];
        bool is_here = weight->device == draft->device.number;
        if (is_here && weight->is_trained &&
            (weight->optimizer != 0 || weight->is_tied || facts->optimizers.count == 0)) {
            const OptimizerFacts *optimizer =
                weight->optimizer != 0 ? &facts->optimizers.items[weight->optimizer - 1] : NULL;
            VEC_PUSH(scratch, learners,
                     (Learner){weight->bytes, (uint8_t)weight->shape.element_size, weight->module,
                               optimizer, weight->is_tied});
        }
    }
}

static int64_t add_live_learners(Arena *scratch, const Draft *draft, Category category,
                                 LearnerVec *learners) {
    int64_t bytes = 0;
    for (uint32_t i = 0; i < draft_requests(draft); i++) {
        if (category_in(draft, i) == category && is_alive(draft, i) &&
            !request_has(&draft->program, i, CUE_BUCKET | CUE_GATHER)) {
            VEC_PUSH(scratch, learners,
                     (Learner){size_in(draft, i), draft->tensors.items[i].element_size});
            bytes += size_in(draft, i);
        }
    }
    return bytes;
}

LearnerVec find_learners(Arena *scratch, Draft *draft) {
    LearnerVec learners = {0};
    add_recorded_learners(scratch, draft, &learners);
    if (learners.count > 0) {
        return learners;
    }
    int64_t gradients = add_live_learners(scratch, draft, CATEGORY_GRADIENT, &learners);
    LearnerVec weights = {0};
    int64_t parameters = add_live_learners(scratch, draft, CATEGORY_PARAMETER, &weights);
    bool is_unfinished = VEC_LAST(&draft->program.visits).phase == PHASE_BACKWARD &&
                         VEC_LAST(&draft->program.visits).first_request <= draft->failed;
    if (is_unfinished && gradients < parameters &&
        gradients >= parameters / LEAST_TRAINED_FRACTION) {
        draft->completion->assumes_all_train = true;
        return weights;
    }
    return learners;
}

/* Earlier calls whose activations are still alive feed the same loss, as two views of a batch do.
 */
static void join_earlier_calls(Draft *draft) {
    Program *program = &draft->program;
    while (program->passes.count > 1) {
        Pass *earlier = &VEC_LAST(&program->passes) - 1;
        RequestRange range = pass_requests(program, earlier);
        int saved = 0;
        for (uint32_t i = range.first; i < range.end; i++) {
            saved += category_in(draft, i) == CATEGORY_ACTIVATION && is_alive(draft, i);
        }
        if (earlier->backward != NO_INDEX || earlier->stage == STAGE_EVALUATION ||
            last_visit_of(program, earlier)->is_cut || saved < FEWEST_BLOCKS_OF_A_GRAPH) {
            return;
        }
        earlier[1].first_visit = earlier->first_visit;
        *earlier = earlier[1];
        program->passes.count--;
    }
}

static IndexVec mark_saved(Arena *scratch, Draft *draft) {
    Pass *pass = &VEC_LAST(&draft->program.passes);
    for (uint32_t i = pass->first_visit; i < pass->end_visit; i++) {
        draft->program.visits.items[i].trains = draft->program.visits.items[i].is_in_pass = true;
    }
    RequestRange range = pass_requests(&draft->program, pass);
    IndexVec saved = {0};
    for (uint32_t i = range.first; i < range.end; i++) {
        Category category = category_in(draft, i);
        Tensor *tensor = &draft->tensors.items[i];
        bool is_kept_output = tensor->roles == (TENSOR_LOGITS | TENSOR_OUTPUT);
        bool is_of_pass = category == CATEGORY_ACTIVATION || category == CATEGORY_AUTOCAST_COPY ||
                          category == CATEGORY_TEMPORARY || category == CATEGORY_KV_CACHE;
        if (is_of_pass && is_alive(draft, i) && is_traced(request_at(draft->run, i)) &&
            !is_kept_output) {
            tensor->roles = (uint8_t)((tensor->roles | TENSOR_SAVED) & ~TENSOR_OUTPUT);
            draft->categories.items[i] =
                category == CATEGORY_AUTOCAST_COPY ? category : CATEGORY_ACTIVATION;
            VEC_PUSH(scratch, &saved, i);
        }
    }
    return saved;
}

typedef struct {
    Draft *draft;
    SizeCounts made;          /* gradients that are there already */
    IndexVec flowing;         /* gradients of activations */
    IndexVec waiting;         /* those of tied weights, which wait for their other use */
    int64_t recomputed_bytes; /* for each checkpointed block */
} Backward;

static void free_all(Draft *draft, IndexVec *requests) {
    while (requests->count > 0) {
        draft_free(draft, requests->items[--requests->count]);
    }
}

static void make_weight_gradient(Backward *backward, const Learner *learner) {
    Draft *draft = backward->draft;
    Sketch gradient = {learner->bytes,
                       CATEGORY_GRADIENT,
                       {0, SCALES_WITH_WEIGHTS, learner->element_size},
                       learner->module};
    if (learner->is_tied) {
        gradient.category = CATEGORY_AUTOGRAD_DETAIL;
        uint32_t made = draft_make(draft, gradient);
        VEC_PUSH(backward->made.ids.arena, &backward->waiting, made);
    } else if (!size_count_take(&backward->made, learner->bytes)) {
        draft_make(draft, gradient);
    }
}

static void pass_through(Backward *backward, uint32_t saved, bool ends_loss) {
    Draft *draft = backward->draft;
    Arena *scratch = backward->made.ids.arena;
    Sketch gradient = sketch_of(draft, saved);
    int64_t incoming =
        backward->flowing.count > 0 ? size_in(draft, VEC_LAST(&backward->flowing)) : 0;
    bool follows_logits =
        incoming > 0 && has_role(draft->account, VEC_LAST(&backward->flowing), TENSOR_LOGITS);
    if (follows_a_batch(gradient.tensor) &&
        (follows_logits || gradient.size > incoming / NEGLIGIBLE_FRACTION)) {
        gradient.category = CATEGORY_AUTOGRAD_DETAIL;
        gradient.tensor.roles &= TENSOR_SCORE | TENSOR_LOGITS;
        gradient.stack = 0;
        /* The gradient that comes in has the size of the block too, as a loss's does. */
        if (incoming < gradient.size && !ends_loss) {
            free_all(draft, &backward->flowing);
            uint32_t made = draft_make(draft, gradient);
            VEC_PUSH(scratch, &backward->flowing, made);
        }
        uint32_t outgoing = draft_make(draft, gradient);
        free_all(draft, &backward->flowing);
        VEC_PUSH(scratch, &backward->flowing, outgoing);
    }
    draft_free(draft, saved);
    if (backward->recomputed_bytes > 0 && follows_a_batch(gradient.tensor) &&
        !(gradient.tensor.roles & TENSOR_LOGITS)) {
        gradient.size = backward->recomputed_bytes;
        draft_free(draft, draft_make(draft, gradient));
    }
}

/* What the largest checkpointed block makes again. */
static int64_t recomputed_bytes(const Draft *draft) {
    if (draft->facts->setup.checkpointing_ran != ANSWER_YES) {
        return 0;
    }
    const Module *modules = draft->facts->modules.items;
    RequestRange range = pass_requests(&draft->program, &VEC_LAST(&draft->program.passes));
    ModuleId current = 0;
    int64_t bytes = 0;
    int64_t most = 0;
    for (uint32_t i = range.first; i < range.end; i++) {
        ModuleId block = draft->modules.items[i];
        while (block != 0 && !modules[block].is_block) {
            block = modules[block].parent;
        }
        bytes = (block == current ? bytes : 0) + (block != 0 ? size_in(draft, i) : 0);
        current = size_in(draft, i) > 0 ? block : current;
        most = max_i64(most, bytes);
    }
    return times(most, SAVED_SHARE);
}

static void take_stock(Backward *backward) {
    const Draft *draft = backward->draft;
    const Visit *visit = &VEC_LAST(&draft->program.visits);
    for (uint32_t i = 0; i < draft_requests(draft); i++) {
        if (!is_alive(draft, i) || request_has(&draft->program, i, CUE_BUCKET)) {
            continue;
        }
        if (category_in(draft, i) == CATEGORY_GRADIENT) {
            ++*size_count_of(&backward->made, size_in(draft, i));
        } else if (i >= visit->first_request && !is_workspace(&draft->program, i)) {
            VEC_PUSH(backward->made.ids.arena, &backward->flowing, i);
        }
    }
}

/* Layers are alike, so the weights' gradients come at an even pace among the saved blocks. */
void finish_backward(Draft *draft, const LearnerVec *learners) {
    Arena *scratch = arena_new(draft->arena);
    bool has_begun = VEC_LAST(&draft->program.passes).backward != NO_INDEX;
    if (!has_begun) {
        join_earlier_calls(draft);
    }
    IndexVec saved = mark_saved(scratch, draft);
    Backward backward = {
        draft, {.ids = {.arena = scratch}}, .recomputed_bytes = recomputed_bytes(draft)};
    if (!has_begun) {
        draft_open_visit(draft, draft_new_visit(draft, NEW_BACKWARD));
    }
    take_stock(&backward);
    size_t awaited = learners->count;
    for (size_t left = saved.count; left > 0; left--) {
        bool is_first = left == saved.count;
        /* What comes into the last of two saved logits is only the gradient of the loss itself. */
        bool ends_loss = left > 1 && has_role(draft->account, saved.items[left - 2], TENSOR_LOGITS);
        pass_through(&backward, saved.items[left - 1], ends_loss);
        while (!is_first && awaited > 1 && awaited * saved.count > left * learners->count) {
            make_weight_gradient(&backward, &learners->items[--awaited]);
        }
    }
    while (awaited > 0) {
        make_weight_gradient(&backward, &learners->items[--awaited]);
    }
    free_all(draft, &backward.flowing);
    free_all(draft, &backward.waiting);
    arena_free(scratch);
}
