/* Logits are where a pass widens for good: after them it makes only more of their size, and the
 * small blocks of a loss. The backward pass begins with their gradients. */
#include "program/tensors/tensors.h"
#include "program/timeline/repeats.h"

enum {
    /* A normalisation makes up to three small blocks, so the output layer's input is among these.
     */
    REQUESTS_BEFORE = 4,
    /* Logits that are not twice as large as that input could never matter. */
    LEAST_WIDENING = 2,
    /* No feed-forward layer widens by this much, so it tells logits before any loss is seen. */
    SURE_WIDENING = 16,
    /* Labels and statistics for each token are smaller than this part of the input. */
    SMALL_FRACTION = 8,
    /* Shifted logits lack a token, and a mask over float32 logits has a quarter of their size. */
    SMALLEST_FRACTION = 5,
};

typedef struct {
    uint32_t first; /* NO_INDEX for none */
    int64_t size;
    int64_t input_size;
    uint32_t count;
    bool has_loss;
} Logits;

static const Logits NO_LOGITS = {NO_INDEX};

static bool is_activation(const Account *account, uint32_t request) {
    return is_routine(account->program, request) && !has_role(account, request, TENSOR_CAST);
}

/* In float32 they have twice the size. A failed request's size is rounded up. */
static bool is_as_wide(const Logits *logits, int64_t size) {
    return size > logits->input_size && size * SMALLEST_FRACTION >= logits->size &&
           size <= logits->size * 2 + KIB;
}

static bool is_small(const Logits *logits, int64_t size) {
    return size * SMALL_FRACTION < logits->input_size;
}

static Logits logits_from(const Account *account, uint32_t tensor, RequestRange before) {
    const Run *run = account->program->run;
    Logits logits = {tensor, size_of_tensor(run, tensor), .count = 1};
    int seen = 0;
    for (uint32_t i = before.end; i-- > before.first && seen < REQUESTS_BEFORE;) {
        if (is_activation(account, i)) {
            logits.input_size = max_i64(logits.input_size, request_at(run, i)->size);
            seen++;
        }
    }
    bool widens = seen > 0 && logits.size >= logits.input_size * LEAST_WIDENING;
    return widens && !has_role(account, tensor, TENSOR_SCORE) ? logits : NO_LOGITS;
}

static bool is_of_loss(const Account *account, StackId stack) {
    const Cues *cues = account->program->cues;
    return stack_has(cues, stack, CUE_SOFTMAX) ||
           (stack_has(cues, stack, CUE_FUNCTIONAL) && stack_has(cues, stack, CUE_DROPS_INPUT));
}

/* Returns false if the request shows that the model goes on. */
static bool follow(const Account *account, Logits *logits, uint32_t request) {
    const Request *made = request_at(account->program->run, request);
    bool is_wide = is_as_wide(logits, made->size);
    if (logits->first == NO_INDEX || applies_weight(account->program, request) ||
        !(is_wide || is_small(logits, made->size))) {
        return false;
    }
    logits->count += is_wide;
    logits->has_loss |= is_of_loss(account, made->stack);
    return true;
}

static bool are_convincing(const Account *account, const Pass *pass, const Logits *logits) {
    if (logits->first == NO_INDEX) {
        return false;
    }
    if (pass->backward != NO_INDEX) {
        bool is_models = account->program->lives[logits->first].made_in == PHASE_FORWARD;
        return logits->count > 1 && (is_models || logits->has_loss);
    }
    return logits->has_loss || (pass_is_cut(account->program, pass) &&
                                logits->size > logits->input_size * SURE_WIDENING);
}

/* A log-softmax that is written out may have been taken for attention's. */
static void mark(const Account *account, uint32_t tensor) {
    uint8_t *roles = &account->tensors.items[tensor].roles;
    *roles = (uint8_t)((*roles & ~TENSOR_SCORE) | TENSOR_LOGITS);
}

/* Mixed precision widens them inside the loss function, and as accelerate returns them. */
static bool is_programs_own(const Account *account, uint32_t request) {
    StackId stack = request_at(account->program->run, request)->stack;
    return !stack_has(account->program->cues, stack, CUE_FUNCTIONAL) &&
           !stack_runs_through(account->attribution, stack, "accelerate/", "_convert_to_fp32");
}

static void mark_in_forward(const Account *account, const Logits *logits, uint32_t end) {
    for (uint32_t i = logits->first; i < end; i++) {
        int64_t size = request_at(account->program->run, i)->size;
        if (is_activation(account, i) && is_as_wide(logits, size)) {
            mark(account, i);
            if (size == logits->size * 2 && is_programs_own(account, i)) {
                account->tensors.items[i].roles |= TENSOR_WIDENED;
            }
        }
    }
}

/* The output layer makes the gradient of its weight, which may be as large, and straight after it
 * that of its input. Returns whether the backward pass got no further than the logits. */
static bool mark_in_backward(const Account *account, const Logits *logits, const Visit *backward) {
    const Run *run = account->program->run;
    for (uint32_t i = backward->first_request; i < backward->end_request; i++) {
        const Request *request = request_at(run, i);
        if (!is_routine(account->program, i) || is_small(logits, request->size)) {
            continue;
        }
        const Request *next = i + 1 < backward->end_request ? request + 1 : request;
        bool precedes_input = next->size <= logits->input_size && !is_small(logits, next->size) &&
                              next->born == request->born + 1;
        if (!is_as_wide(logits, request->size) || precedes_input ||
            account->tensors.categories[i] == CATEGORY_GRADIENT) {
            return false;
        }
        mark(account, i);
    }
    return true;
}

/* NO_INDEX unless an OOM cut the visit short. */
static uint32_t failure_in(const Program *program, const Visit *visit) {
    size_t failure = failure_at(&program->run->workload, visit->moments.last);
    return visit->is_cut && failure < program->run->workload.failures.count
               ? tensor_of_failure(program->run, failure)
               : NO_INDEX;
}

/* The failed request may be more of the logits, or the first of them. */
static Logits with_failure(const Account *account, Logits logits, uint32_t failure,
                           RequestRange range) {
    const Program *program = account->program;
    StackId stack = stack_of_tensor(program->run, failure);
    if (logits.first != NO_INDEX && is_as_wide(&logits, size_of_tensor(program->run, failure))) {
        logits.has_loss |= is_of_loss(account, stack);
        return logits;
    }
    bool is_product = stack_has(program->cues, stack, CUE_LINEAR | CUE_MATMUL) &&
                      !stack_has(program->cues, stack, CUE_CAST | CUE_BATCHED_MATMUL);
    bool follows_cast =
        range.end - range.first > 1 && (has_role(account, range.end - 1, TENSOR_CAST) ||
                                        has_role(account, range.end - 2, TENSOR_CAST));
    /* Without operators in the stacks, it could as well be autocast's copy of the weight. */
    return is_product && (program->cues->has_native_frames || follows_cast)
               ? logits_from(account, failure, range)
               : NO_LOGITS;
}

/* Each call of the model may have logits of its own. Returns the last, which are not yet marked. */
static Logits follow_calls(const Account *account, const Pass *pass) {
    const Program *program = account->program;
    RequestRange range = pass_requests(program, pass);
    Logits logits = NO_LOGITS;
    for (uint32_t k = pass->first_visit; k < pass->end_visit; k++) {
        const Visit *visit = visit_at(program, k);
        for (uint32_t i = visit->first_request; i < visit->end_request; i++) {
            if (!is_activation(account, i) || follow(account, &logits, i)) {
                continue;
            }
            if (logits.first < visit->first_request && logits.has_loss) {
                mark_in_forward(account, &logits, i);
            }
            logits = logits_from(account, i, (RequestRange){range.first, i});
        }
    }
    return logits;
}

static void mark_pass(const Account *account, const Pass *pass) {
    const Program *program = account->program;
    RequestRange range = pass_requests(program, pass);
    uint32_t failure = failure_in(program, last_visit_of(program, pass));
    Logits logits = follow_calls(account, pass);
    if (failure != NO_INDEX && pass->backward == NO_INDEX) {
        logits = with_failure(account, logits, failure, range);
    }
    if (!are_convincing(account, pass, &logits)) {
        return;
    }
    mark_in_forward(account, &logits, range.end);
    bool ends_in_logits = pass->backward == NO_INDEX ||
                          mark_in_backward(account, &logits, visit_at(program, pass->backward));
    if (failure != NO_INDEX && ends_in_logits &&
        is_as_wide(&logits, size_of_tensor(program->run, failure))) {
        mark(account, failure);
    }
}

void find_logits(const Account *account) {
    for (size_t i = 0; i < account->program->passes.count; i++) {
        mark_pass(account, &account->program->passes.items[i]);
    }
}
