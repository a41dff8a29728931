#include "program/completion/completion.h"

#include "program/completion/parts.h"

/* Of a GAN's two optimizers, one updates in the middle of the step. */
static bool awaits_an_optimizer(const Program *program) {
    const ProgramFacts *facts = &program->recording->snapshot->facts;
    size_t waiting = 0;
    for (size_t i = 0; i < facts->optimizers.count; i++) {
        waiting += facts->optimizers.items[i].has_stepped != ANSWER_YES;
    }
    size_t updates = 0;
    for (size_t i = 0; i < program->visits.count; i++) {
        const Visit *visit = visit_at(program, i);
        updates += visit->phase == PHASE_BACKWARD && visit->trains;
    }
    /* After more updates than that, an optimizer that has made none may never be used. */
    return waiting > 0 && updates < facts->optimizers.count;
}

/* Whether a pass has come after an update, so that all that a step holds has been seen. */
static bool is_past_first_step(const Program *program) {
    if (program->history == HISTORY_WHOLE && awaits_an_optimizer(program)) {
        return false;
    }
    for (size_t i = 0; i + 1 < program->passes.count; i++) {
        const Pass *pass = &program->passes.items[i];
        if (pass->backward != NO_INDEX && visit_at(program, pass->backward)->trains) {
            return true;
        }
    }
    return false;
}

/* The positions of the first and the last whole pass of a stage; `first` is past `last` if there is
 * none. */
typedef struct {
    size_t first;
    size_t last;
} PassSpan;

static PassSpan passes_of_stage(const Program *program, Stage stage) {
    PassSpan span = {SIZE_MAX, 0};
    for (size_t i = 0; i < program->passes.count; i++) {
        const Pass *pass = &program->passes.items[i];
        bool is_of_stage =
            stage == STAGE_TRAINING ? pass->backward != NO_INDEX : pass->stage == stage;
        if (is_of_stage && !pass_is_cut(program, pass)) {
            span = (PassSpan){min_size(span.first, i), i};
        }
    }
    return span;
}

static void run_backward(Draft *draft) {
    Arena *scratch = arena_new(draft->arena);
    LearnerVec learners = find_learners(scratch, draft);
    finish_backward(draft, &learners);
    draft_doubt(draft, draft->facts->weights.count > 0 ? COMPLETED_BY_FACTS : COMPLETED_IN_PART);
    arena_free(scratch);
}

static void drop_results(Draft *draft) {
    RequestRange range = pass_requests(&draft->program, &VEC_LAST(&draft->program.passes));
    for (uint32_t i = range.first; i < range.end; i++) {
        Category category = category_in(draft, i);
        if (category == CATEGORY_ACTIVATION || category == CATEGORY_AUTOCAST_COPY ||
            category == CATEGORY_TEMPORARY) {
            draft_free(draft, i);
        }
    }
}

/* With no gradients, PyTorch may run this layer as one operator, and call none of its parts. That
 * shows little of what training would keep. */
static bool failed_in_fused_layer(const Draft *draft) {
    const Module *modules = draft->facts->modules.items;
    ModuleId layer = draft->modules.items[draft->failed];
    if (layer == 0 || !is_of_kind(&modules[layer], "TransformerEncoderLayer")) {
        return false;
    }
    for (uint32_t i = 0; i < draft->failed; i++) {
        ModuleId module = draft->modules.items[i];
        if (module != 0 && modules[module].parent == layer &&
            draft->lives.items[i].made_in == PHASE_FORWARD) {
            return false;
        }
    }
    return true;
}

/* Lightning tries its validation out before it trains. */
static void train_after_evaluation(Draft *draft) {
    size_t evaluation = draft->program.passes.count - 1;
    drop_results(draft);
    train_like(draft, evaluation);
    if (failed_in_fused_layer(draft)) {
        draft_doubt(draft, COMPLETED_IN_PART);
    }
    run_backward(draft);
}

static void finish_first_pass(Draft *draft) {
    const Pass *pass = &VEC_LAST(&draft->program.passes);
    Stage stage = pass->stage;
    if (pass->backward == NO_INDEX) {
        (draft->facts->modules.count > 0 ? finish_modules : finish_layers)(draft);
    }
    if (stage == STAGE_TRAINING) {
        run_backward(draft);
    }
}

static void move_remaining_weights(Draft *draft) {
    const ProgramFacts *facts = draft->facts;
    ModuleId model = 0;
    bool has_failed_one = false;
    for (size_t i = 0; i < facts->weights.count; i++) {
        const Weight *weight = &facts->weights.items[i];
        ModuleId outermost = outermost_module(facts, weight->module);
        model = weight->device == draft->device.number ? outermost : model;
        if (weight->device == HOST_DEVICE && outermost == model && !weight->is_tied) {
            /* The first that is missing is the one that did not fit. */
            if (has_failed_one) {
                draft_make(draft,
                           (Sketch){weight->bytes,
                                    CATEGORY_PARAMETER,
                                    {0, SCALES_WITH_WEIGHTS, (uint8_t)weight->shape.element_size},
                                    weight->module});
            }
            has_failed_one = true;
        }
    }
    draft_doubt(draft, COMPLETED_IN_PART);
}

static void finish_what_was_cut(Draft *draft) {
    const Program *program = &draft->program;
    const Visit *cut = &VEC_LAST(&program->visits);
    bool is_in_pass =
        program->passes.count > 0 && last_visit_of(program, &VEC_LAST(&program->passes)) == cut;
    if (follow_example(draft)) {
        return;
    }
    if (is_in_pass) {
        finish_first_pass(draft);
    } else if (cut->phase == PHASE_SETUP) {
        move_remaining_weights(draft);
    } else if (cut->phase != PHASE_OPTIMIZER) {
        draft_doubt(draft, COMPLETED_IN_PART);
    }
}

/* Trainer zeroes the gradients straight after its update, and Lightning just before the backward
 * pass. A first step does not show what any other program does, so a plan has to allow for the
 * worse of the two, and a lower bound for the better. */
static bool zeroes_after_update(const Draft *draft) {
    if (runs_under_trainer(draft)) {
        return true;
    }
    return !uses_framework(draft->program.cues->frameworks, FRAMEWORK_LIGHTNING) &&
           draft->completion->basis == COMPLETED_IN_PART;
}

/* The second step is the first with the optimizer's state beside it. */
static void add_update_and_second_step(Draft *draft, PassSpan passes) {
    Arena *scratch = arena_new(draft->arena);
    LearnerVec learners = find_learners(scratch, draft);
    finish_update(draft, &learners);
    draft_doubt(draft, learners.count > 0 ? COMPLETED_BY_FACTS : COMPLETED_IN_PART);
    arena_free(scratch);
    bool zeroes_early = zeroes_after_update(draft);
    if (zeroes_early) {
        draft_zero_gradients(draft);
    }
    repeat_pass(draft, passes.first, true);
    if (passes.last != passes.first || draft->facts->setup.accumulation > 1) {
        VEC_LAST(&draft->program.visits).trains = false;
        repeat_pass(draft,
                    passes.last != passes.first ? passes.last : draft->program.passes.count - 1,
                    false);
    }
    VEC_LAST(&draft->program.visits).trains = true;
    if (zeroes_early) {
        draft_zero_gradients(draft);
    }
}

/* One that ran before the optimizer had its state has to run again beside it. */
static void add_evaluation(Draft *draft) {
    PassSpan training = passes_of_stage(&draft->program, STAGE_TRAINING);
    PassSpan evaluation = passes_of_stage(&draft->program, STAGE_EVALUATION);
    bool has_run = evaluation.first != SIZE_MAX;
    if (draft->facts->setup.evaluates != ANSWER_YES || training.first == SIZE_MAX ||
        (has_run && evaluation.last > training.first)) {
        return;
    }
    if (has_run) {
        repeat_pass(draft, evaluation.last, false);
    } else {
        evaluate_like(draft, training.last);
        draft_doubt(draft, COMPLETED_BY_FACTS);
    }
    draft->completion->adds_evaluation = true;
}

static void add_the_rest(Draft *draft) {
    const Program *program = &draft->program;
    bool is_first_step = !is_past_first_step(program);
    draft->completion->is_first_step = is_first_step;
    finish_what_was_cut(draft);
    if (is_first_step && program->passes.count > 0) {
        bool has_trained = passes_of_stage(program, STAGE_TRAINING).first != SIZE_MAX;
        if (!has_trained && VEC_LAST(&program->passes).stage == STAGE_EVALUATION &&
            draft->facts->optimizers.count > 0) {
            train_after_evaluation(draft);
        }
        PassSpan training = passes_of_stage(program, STAGE_TRAINING);
        if (VEC_LAST(&program->passes).backward != NO_INDEX && training.first != SIZE_MAX) {
            add_update_and_second_step(draft, training);
        } else if (VEC_LAST(&program->passes).backward != NO_INDEX) {
            draft_doubt(draft, COMPLETED_IN_PART);
        }
    }
    if (fills_cache(draft) || draft_is_full(draft)) {
        draft_doubt(draft, COMPLETED_IN_PART);
    }
    add_evaluation(draft);
}

Completion *complete_run(Arena *arena, const Account *account, size_t failure) {
    const Program *program = account->program;
    if (program->failure_visits[failure] == NO_INDEX || !program->has_stacks ||
        !program->recording->snapshot->tells.allocator) {
        return NULL;
    }
    Arena *own = arena_new(arena);
    Draft *draft = draft_new(own, account, failure);
    add_the_rest(draft);
    Completion *completion = draft->completion;
    bool adds_nothing =
        completion->basis == COMPLETED_IN_PART && draft_requests(draft) == draft->failed + 1;
    if (adds_nothing || draft->added_bytes == MAX_SIZE) {
        arena_free(own);
        return NULL;
    }
    draft_finish(draft);
    completion->peak =
        run_highest(draft->run, (Window){completion->account.cut, draft->run->workload.end});
    return completion;
}
