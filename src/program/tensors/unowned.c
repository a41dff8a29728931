/* The gradients of weights that need one but that no optimizer was given. Nothing zeroes them. */
#include "program/tensors/tensors.h"
#include "program/timeline/roles.h"

static void mark(const Account *account, uint32_t tensor) {
    account->tensors.items[tensor].roles |= TENSOR_UNOWNED;
}

static bool is_gradient(const Account *account, uint32_t request) {
    return account->tensors.categories[request] == CATEGORY_GRADIENT &&
           !request_has(account->program, request, CUE_BUCKET);
}

/* By module: whether it has a trained weight that no optimizer owns. */
static const bool *unowned_modules(Arena *arena, const ProgramFacts *facts) {
    bool *flags = NEW_ARRAY(arena, bool, facts->modules.count);
    for (size_t i = 0; i < facts->weights.count; i++) {
        const Weight *weight = &facts->weights.items[i];
        flags[weight->module] |=
            weight->module != 0 && weight->is_trained && weight->optimizer == 0 && !weight->is_tied;
    }
    return flags;
}

/* zero_grad() set some of a backward pass's gradients to None, and the last backward pass there
 * ended with the others still alive. */
static void infer_from_zero_grad(const Account *account, const Visit *backward, Moment later) {
    const Program *program = account->program;
    bool sets_to_none = false;
    for (uint32_t i = backward->first_request; i < backward->end_request; i++) {
        sets_to_none |= is_gradient(account, i) && program->lives[i].freed_in == PHASE_ZERO_GRAD &&
                        request_at(program->run, i)->freed < later;
    }
    for (uint32_t i = backward->first_request; i < backward->end_request && sets_to_none; i++) {
        if (is_gradient(account, i) && program->lives[i].freed_in != PHASE_ZERO_GRAD &&
            request_at(program->run, i)->freed > later) {
            mark(account, i);
        }
    }
}

/* An optimizer may own copies of the weights, as with master weights. Then it seems to own none of
 * a module's, and the recorder cannot tell either. */
static bool knows_owners(const ProgramFacts *facts) {
    bool owns_any = false;
    for (size_t i = 0; i < facts->weights.count; i++) {
        const Weight *weight = &facts->weights.items[i];
        if (weight->optimizer != 0 && weight->module == 0) {
            return false;
        }
        owns_any |= weight->optimizer != 0;
    }
    return owns_any;
}

static void mark_by_modules(Arena *arena, const Account *account) {
    const Program *program = account->program;
    const bool *is_unowned = unowned_modules(arena, &program->recording->snapshot->facts);
    for (uint32_t i = 0; i < request_count(program->run); i++) {
        if (is_gradient(account, i) && is_unowned[account->tensors.modules[i]] &&
            program->lives[i].freed_in != PHASE_ZERO_GRAD) {
            mark(account, i);
        }
    }
}

/* Such gradients are made once, by the first backward pass at a place. */
static void mark_by_frees(Arena *arena, const Account *account) {
    const Program *program = account->program;
    const Visit **firsts = NEW_ARRAY(arena, const Visit *, program->place_count);
    Moment *last_ends = NEW_ARRAY(arena, Moment, program->place_count);
    for (size_t i = 0; i < program->visits.count; i++) {
        const Visit *visit = visit_at(program, i);
        if (visit->phase == PHASE_BACKWARD) {
            firsts[visit->place] = firsts[visit->place] ? firsts[visit->place] : visit;
            last_ends[visit->place] = visit->moments.last;
        }
    }
    for (uint32_t place = 0; place < program->place_count; place++) {
        if (firsts[place] && firsts[place]->moments.last < last_ends[place]) {
            infer_from_zero_grad(account, firsts[place], last_ends[place]);
        }
    }
}

void find_unowned_gradients(Arena *arena, const Account *account) {
    if (account->tensors.modules && knows_owners(&account->program->recording->snapshot->facts)) {
        mark_by_modules(arena, account);
    } else {
        mark_by_frees(arena, account);
    }
}
