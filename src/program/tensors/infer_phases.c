/* Tells what a block is from the phase that made it, and from when it is freed. */
#include "program/tensors/inference.h"

typedef struct {
    const Program *program;
    const Visit *visit;
    const Visit *next;      /* may be NULL */
    const Visit *next_pass; /* the first visit of the next pass; may be NULL */
    bool precedes_pass;     /* in the same round, or at once */
    bool follows_call;
    uint8_t *latest; /* by stack: the Category, plus one, that it last made in an uncut visit */
} VisitContext;

/* Returns CATEGORY_UNKNOWN if the block's stacks alone do not say. */
static Category category_by_cues(const Program *program, uint32_t request) {
    return is_workspace(program, request)              ? CATEGORY_WORKSPACE
           : program->lives[request].is_cached_cast    ? CATEGORY_AUTOCAST_COPY
           : request_has(program, request, CUE_GATHER) ? CATEGORY_PARAMETER
           : request_has(program, request, CUE_STATE)  ? CATEGORY_OPTIMIZER_STATE
                                                       : CATEGORY_UNKNOWN;
}

static Category made_in_backward(const Program *program, uint32_t request, bool lasts) {
    if (request_has(program, request, CUE_OPTIMIZER)) {
        return lasts ? CATEGORY_OPTIMIZER_STATE : CATEGORY_TEMPORARY;
    }
    if (request_has(program, request, CUE_RECOMPUTE)) {
        return CATEGORY_ACTIVATION;
    }
    bool is_zeroed = program->lives[request].freed_in == PHASE_ZERO_GRAD;
    return lasts || is_zeroed ? CATEGORY_GRADIENT : CATEGORY_AUTOGRAD_DETAIL;
}

/* This block was made by a line of the program's own, outside any pass. What lasts from before a
 * loop is left for infer_standing_memory(). */
static Category made_elsewhere(const VisitContext *context, uint32_t request) {
    Moment freed = request_at(context->program->run, request)->freed;
    if (context->program->lives[request].freed_in == PHASE_BACKWARD) {
        return context->precedes_pass ? CATEGORY_INPUT : CATEGORY_ACTIVATION;
    }
    Moment soon = context->next_pass ? context->next_pass->moments.first
                  : context->next    ? context->next->moments.last
                                     : context->visit->moments.last;
    if (freed <= soon) {
        return CATEGORY_TEMPORARY;
    }
    if (context->visit->loop == NO_INDEX) {
        return CATEGORY_UNKNOWN;
    }
    return context->precedes_pass  ? CATEGORY_INPUT
           : context->follows_call ? CATEGORY_ACTIVATION
                                   : CATEGORY_UNKNOWN;
}

/* An optimizer that calls a closure is visited several times in one step, so a block that it frees
 * within the same round is no state, even if it outlives a visit. */
static bool is_state(const VisitContext *context, uint32_t request) {
    const Program *program = context->program;
    if (context->visit->loop != NO_INDEX && program->lives[request].freed_in == PHASE_OPTIMIZER) {
        const Loop *loop = &program->loops.items[context->visit->loop];
        if (loop->rounds.count > 1 &&
            round_of_moment(loop, context->visit->moments.first) ==
                round_of_moment(loop, request_at(program->run, request)->freed)) {
            return false;
        }
    }
    return request_has(program, request, CUE_OPTIMIZER);
}

static Category category_by_phase(const VisitContext *context, uint32_t request) {
    const Program *program = context->program;
    bool lasts = outlives(program, context->visit, request);
    if (request_has(program, request, CUE_BUCKET)) {
        return lasts ? CATEGORY_GRADIENT : CATEGORY_TEMPORARY;
    }
    switch (program->lives[request].made_in) {
    case PHASE_SETUP:
        return !lasts                                            ? CATEGORY_TEMPORARY
               : request_has(program, request, CUE_MODULE_SETUP) ? CATEGORY_PARAMETER
                                                                 : CATEGORY_UNKNOWN;
    case PHASE_DATA:
        return CATEGORY_INPUT;
    case PHASE_BACKWARD:
        return made_in_backward(program, request, lasts);
    case PHASE_OPTIMIZER:
        return lasts && is_state(context, request) ? CATEGORY_OPTIMIZER_STATE : CATEGORY_TEMPORARY;
    default:
        break;
    }
    if (is_key_value_cache(program, context->visit, request)) {
        return CATEGORY_KV_CACHE;
    }
    if (context->visit->is_in_pass) {
        return !lasts                                            ? CATEGORY_TEMPORARY
               : request_has(program, request, CUE_MODULE_SETUP) ? CATEGORY_PARAMETER
                                                                 : CATEGORY_ACTIVATION;
    }
    return made_elsewhere(context, request);
}

/* Everything seems to outlive a visit that an OOM cut short, so it is read like those before it. */
static Category category_when_cut(const VisitContext *context, uint32_t request) {
    const Program *program = context->program;
    Phase phase = program->lives[request].made_in;
    uint8_t latest = context->latest[request_at(program->run, request)->stack];
    if (phase == PHASE_BACKWARD) {
        return made_in_backward(program, request, false);
    }
    if (phase == PHASE_OPTIMIZER) {
        bool is_users = !request_has(program, request, CUE_TORCH_OPTIMIZER);
        return latest ? latest - 1 : is_users ? CATEGORY_OPTIMIZER_STATE : CATEGORY_TEMPORARY;
    }
    Category category = category_by_phase(context, request);
    return category == CATEGORY_UNKNOWN && latest ? (Category)(latest - 1) : category;
}

/* With Python's frames alone, an empty stack is the backward pass's. But if the first forward pass
 * of all has a backward pass of its own, no other came before it. */
bool has_no_origin(const Program *program, uint32_t request) {
    const Request *block = request_at(program->run, request);
    if (block->stack != 0 || program->passes.count == 0) {
        return false;
    }
    const Pass *first = program->passes.items;
    Window moments = pass_moments(program, first);
    if (program->cues->of_stack[0].phase != PHASE_BACKWARD) {
        return block->born <= moments.last && block->freed > moments.last;
    }
    return block->born < moments.first && program->history == HISTORY_WHOLE &&
           first->backward != NO_INDEX;
}

static void infer_visit(Inference *inference, const VisitContext *context) {
    const Program *program = inference->program;
    const Visit *visit = context->visit;
    for (uint32_t i = visit->first_request; i < visit->end_request; i++) {
        const Request *request = request_at(program->run, i);
        if (!is_traced(request)) {
            continue;
        }
        Category category = category_by_cues(program, i);
        bool needs_phase = category == CATEGORY_UNKNOWN && !has_no_origin(program, i);
        if (needs_phase && visit->is_cut && outlives(program, visit, i)) {
            category = category_when_cut(context, i);
        } else if (needs_phase) {
            category = category_by_phase(context, i);
            context->latest[request->stack] = (uint8_t)(category + 1);
        }
        inference->categories[i] = (uint8_t)category;
    }
}

static bool share_a_round(const Program *program, const Visit *visit, const Visit *later) {
    const Loop *loop = visit->loop == NO_INDEX ? NULL : &program->loops.items[visit->loop];
    return loop && visit->loop == later->loop &&
           round_of_moment(loop, visit->moments.first) ==
               round_of_moment(loop, later->moments.first);
}

/* No visit made this block. It has a stack if the trace wrapped, or has none of its own. */
static Category category_without_visit(const Program *program, uint32_t request) {
    static const Category by_phase[PHASE_NEVER] = {
        CATEGORY_UNKNOWN,  CATEGORY_UNKNOWN,         CATEGORY_INPUT,   CATEGORY_ACTIVATION,
        CATEGORY_GRADIENT, CATEGORY_OPTIMIZER_STATE, CATEGORY_UNKNOWN,
    };
    StackId stack = request_at(program->run, request)->stack;
    Category category = category_by_cues(program, request);
    if (category != CATEGORY_UNKNOWN) {
        return category;
    }
    if (program->lives[request].freed_in == PHASE_ZERO_GRAD ||
        stack_has(program->cues, stack, CUE_BUCKET)) {
        return CATEGORY_GRADIENT;
    }
    if (program->lives[request].freed_in == PHASE_BACKWARD) {
        return CATEGORY_ACTIVATION;
    }
    return stack == 0                                          ? CATEGORY_UNKNOWN
           : stack_has(program->cues, stack, CUE_MODULE_SETUP) ? CATEGORY_PARAMETER
           : stack_has(program->cues, stack, CUE_CACHE)
               ? CATEGORY_KV_CACHE
               : by_phase[program->cues->of_stack[stack].phase];
}

void infer_from_phases(Inference *inference) {
    const Program *program = inference->program;
    size_t stacks = interner_count(&program->recording->snapshot->symbols.stacks);
    VisitContext context = {program, .latest = NEW_ARRAY(inference->scratch, uint8_t, stacks)};
    size_t next_pass = 0;
    for (uint32_t i = 0; i < program->visits.count && program->has_stacks; i++) {
        while (next_pass < program->passes.count &&
               program->passes.items[next_pass].first_visit <= i) {
            next_pass++;
        }
        context.visit = visit_at(program, i);
        context.next = i + 1 < program->visits.count ? context.visit + 1 : NULL;
        context.next_pass = next_pass < program->passes.count
                                ? visit_at(program, program->passes.items[next_pass].first_visit)
                                : NULL;
        context.precedes_pass = context.next_pass && context.visit->phase == PHASE_OTHER &&
                                share_a_round(program, context.visit, context.next_pass);
        /* After a call of the model in this round, only the last line before the next makes inputs.
         */
        context.precedes_pass &= !context.follows_call || context.next == context.next_pass;
        infer_visit(inference, &context);
        if (context.visit->phase != PHASE_OTHER || context.visit->is_in_pass) {
            context.follows_call = context.visit->is_in_pass;
        }
        context.follows_call &=
            !context.next || share_a_round(program, context.visit, context.next);
    }
    size_t unvisited = program->has_stacks ? inference->older.count : request_count(program->run);
    for (uint32_t i = 0; i < unvisited; i++) {
        uint32_t request = program->has_stacks ? inference->older.items[i] : i;
        inference->categories[request] = (uint8_t)category_without_visit(program, request);
    }
}
