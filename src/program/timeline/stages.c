/* Tells evaluation from training. A call of the model that no backward pass uses is still training
 * if every step makes it, as with a teacher or a target network. */
#include "base/text.h"
#include "program/timeline/reading.h"

/* What the names of the functions around a call say. */
typedef struct {
    Stage innermost;
    bool any_trains;
    bool any_evaluates;
} Naming;

typedef struct {
    Naming naming;
    uint32_t steps;       /* in which the place is visited */
    uint32_t latest_step; /* counted from 1 */
    uint32_t latest_gap;  /* the gap between two trained passes in which it was last called */
    bool is_trained;
    bool leads_step;  /* it is called before the first backward pass */
    bool is_repeated; /* it is called more than once in one such gap */
} PlaceUse;

typedef struct {
    Program *program;
    PlaceUse *uses; /* by place */
    bool trains;
} Staging;

static Stage stage_of_function(const char *name) {
    name += name[0] == '_';
    if (starts_with(name, "eval") || starts_with(name, "validat") || starts_with(name, "val_") ||
        text_equal(name, "test") || text_equal(name, "test_step")) {
        return STAGE_EVALUATION;
    }
    return starts_with(name, "train") || text_equal(name, "fit") ? STAGE_TRAINING : STAGE_UNKNOWN;
}

static StackId first_stack(const Program *program, const Visit *visit) {
    const Workload *workload = &program->run->workload;
    if (visit->first_request < visit->end_request) {
        return request_at(program->run, visit->first_request)->stack;
    }
    size_t failure = failure_at(workload, visit->moments.first);
    return failure < workload->failures.count ? workload->failures.items[failure].stack : 0;
}

static Naming naming_of(const Program *program, const Pass *pass) {
    const Symbols *symbols = &program->recording->snapshot->symbols;
    StackId id = first_stack(program, visit_at(program, pass->first_visit));
    Stack stack = stack_of(symbols, id);
    FrameId caller = program->cues->of_stack[id].caller;
    Naming naming = {STAGE_UNKNOWN};
    for (size_t i = stack.depth; caller != 0 && i-- > 0;) {
        const Frame *frame = frame_of(symbols, stack.frames[i]);
        Stage stage = stage_of_function(string_of(symbols, frame->function));
        naming.innermost = stage == STAGE_UNKNOWN ? naming.innermost : stage;
        naming.any_trains |= stage == STAGE_TRAINING;
        naming.any_evaluates |= stage == STAGE_EVALUATION;
        if (stack.frames[i] == caller) {
            break;
        }
    }
    return naming;
}

static PlaceUse *use_of(const Staging *staging, uint32_t visit) {
    return &staging->uses[visit_at(staging->program, visit)->place];
}

static void count_uses(Staging *staging) {
    const Program *program = staging->program;
    for (uint32_t i = 0; i < program->visits.count; i++) {
        const Visit *visit = visit_at(program, i);
        PlaceUse *use = use_of(staging, i);
        uint32_t step =
            program->main_loop ? round_of_moment(program->main_loop, visit->moments.first) + 1 : 0;
        use->steps += step != use->latest_step;
        use->latest_step = step;
        staging->trains |= visit->phase == PHASE_BACKWARD;
    }
    uint32_t gap = 1;
    for (size_t i = 0; i < program->passes.count; i++) {
        const Pass *pass = &program->passes.items[i];
        PlaceUse *use = use_of(staging, pass->first_visit);
        if (pass->backward != NO_INDEX) {
            use->is_trained = true;
            gap++;
            continue;
        }
        if (use->latest_gap == 0) {
            use->naming = naming_of(program, pass);
        }
        if (pass->trains == ANSWER_NO) {
            use->is_repeated |= use->latest_gap == gap;
            use->leads_step |= gap == 1;
            use->latest_gap = gap;
        }
    }
}

static bool is_in_every_step(const Staging *staging, uint32_t visit) {
    const Loop *loop = staging->program->main_loop;
    uint32_t steps = use_of(staging, visit)->steps;
    return loop && steps > 1 && is_in_nearly_all(steps, loop->rounds.count);
}

static bool is_in_training_round(const Program *program, const Visit *visit) {
    const Loop *loop =
        visit->loop == NO_INDEX ? program->main_loop : &program->loops.items[visit->loop];
    if (!loop || loop->kind != LOOP_TRAINING) {
        return false;
    }
    uint32_t round = round_of_moment(loop, visit->moments.first);
    return round != NO_INDEX && visit->moments.first <= loop->rounds.items[round].last;
}

/* Before the first backward pass, only names and the recorder can show that a run trains. */
static Stage stage_before_any_backward(const Program *program, const Pass *pass, Naming naming) {
    const ProgramFacts *facts = &program->recording->snapshot->facts;
    if (!naming.any_trains && facts->optimizers.count == 0) {
        return STAGE_UNKNOWN;
    }
    /* A validation often borrows the function that training uses. */
    bool had_no_grad = pass_is_cut(program, pass) ? facts->setup.had_grad_at_oom == ANSWER_NO
                                                  : pass->trains == ANSWER_NO;
    if (naming.any_evaluates && had_no_grad) {
        return STAGE_EVALUATION;
    }
    if (naming.innermost != STAGE_UNKNOWN) {
        return naming.innermost;
    }
    bool is_learning = pass_is_cut(program, pass) && facts->setup.had_grad_at_oom == ANSWER_YES;
    return is_learning ? STAGE_TRAINING : STAGE_UNKNOWN;
}

/* An OOM in the first call at a place hides whether a backward pass was to follow. */
static Stage stage_of_first_call(const Program *program, const Pass *pass, Naming naming) {
    bool has_last_oom = pass == &VEC_LAST(&program->passes);
    if (has_last_oom && program->recording->snapshot->facts.setup.had_grad_at_oom == ANSWER_NO) {
        return STAGE_EVALUATION;
    }
    return naming.innermost;
}

static Stage stage_of_pass(const Staging *staging, const Pass *pass) {
    const Program *program = staging->program;
    if (pass->backward != NO_INDEX) {
        return STAGE_TRAINING;
    }
    Naming naming = use_of(staging, pass->first_visit)->naming;
    if (!staging->trains) {
        return stage_before_any_backward(program, pass, naming);
    }
    if (naming.innermost == STAGE_EVALUATION) {
        return STAGE_EVALUATION;
    }
    if (pass->trains != ANSWER_NO) {
        return pass->trains == ANSWER_YES ? STAGE_TRAINING
                                          : stage_of_first_call(program, pass, naming);
    }
    const PlaceUse *use = use_of(staging, pass->first_visit);
    if (use->is_trained) {
        return use->is_repeated ? STAGE_EVALUATION : STAGE_TRAINING;
    }
    /* A loop over teachers comes before each step's backward pass, and a validation after it. */
    if (is_in_every_step(staging, pass->first_visit) && (use->leads_step || !use->is_repeated)) {
        return STAGE_TRAINING;
    }
    const Visit *call = visit_at(program, pass->first_visit);
    if (!use->is_repeated && is_in_training_round(program, call)) {
        return STAGE_TRAINING;
    }
    /* A lone call before the first step only tries the model out. */
    return use->is_repeated || use->steps > 0 ? STAGE_EVALUATION : STAGE_UNKNOWN;
}

/* An evaluation lasts, with what it does to its results, until the steps go on. */
static Stage stage_between_passes(const Staging *staging, uint32_t index, Stage before) {
    const Visit *visit = visit_at(staging->program, index);
    if (visit->phase >= PHASE_BACKWARD) {
        return STAGE_TRAINING;
    }
    if (before == STAGE_EVALUATION && visit->phase != PHASE_SETUP &&
        !is_in_every_step(staging, index)) {
        return STAGE_EVALUATION;
    }
    return is_in_training_round(staging->program, visit) ? STAGE_TRAINING : STAGE_UNKNOWN;
}

void find_stages(Arena *arena, Program *program) {
    Arena *scratch = arena_new(arena);
    Staging staging = {program, NEW_ARRAY(scratch, PlaceUse, program->place_count)};
    count_uses(&staging);
    for (size_t i = 0; i < program->passes.count; i++) {
        Pass *pass = &program->passes.items[i];
        pass->stage = stage_of_pass(&staging, pass);
        for (uint32_t visit = pass->first_visit; visit < pass->end_visit; visit++) {
            program->visits.items[visit].stage = pass->stage;
        }
    }
    Stage before = STAGE_UNKNOWN;
    for (uint32_t i = 0; i < program->visits.count; i++) {
        Visit *visit = &program->visits.items[i];
        if (!visit->is_in_pass) {
            visit->stage = stage_between_passes(&staging, i, before);
        }
        before = visit->stage;
    }
    arena_free(scratch);
}

Stage stage_of_moment(const Program *program, Moment moment) {
    uint32_t visit = visit_of_moment(program, moment);
    return visit == NO_INDEX ? STAGE_UNKNOWN : visit_at(program, visit)->stage;
}

StagePeaks stage_peaks(const Program *program, Window window) {
    StagePeaks peaks = {{UNKNOWN, UNKNOWN}};
    for (size_t first = 0, end = 0; first < program->visits.count; first = end) {
        Stage stage = visit_at(program, first)->stage;
        while (end < program->visits.count && visit_at(program, end)->stage == stage) {
            end++;
        }
        Window span = {(Moment)max_i64(visit_at(program, first)->moments.first, window.first),
                       (Moment)min_i64(visit_at(program, end - 1)->moments.last, window.last)};
        if (stage != STAGE_UNKNOWN && span.first <= span.last) {
            peaks.bytes[stage] = max_i64(peaks.bytes[stage], run_highest(program->run, span).bytes);
        }
    }
    return peaks;
}
