/* What the size of each tensor is proportional to. */
#include "program/tensors/tensors.h"
#include "program/tensors/thresholds.h"
#include "program/timeline/size_counts.h"

typedef struct {
    SizeCounts weights; /* and autocast's copies, whose gradients have their size */
    SizeCounts activations;
    SizeCounts standing; /* of unknown purpose, and there from before the recording to its end */
} Sizes;

static Sizes learn_sizes(Arena *arena, const Account *account) {
    const Run *run = account->program->run;
    SizeCounts none = {.ids = {.arena = arena}};
    Sizes sizes = {none, none, none};
    for (uint32_t i = 0; i < min_size(request_count(run), MOST_REQUESTS_LEARNED_FROM); i++) {
        Category category = account->tensors.categories[i];
        int64_t size = request_at(run, i)->size;
        if (category == CATEGORY_PARAMETER || category == CATEGORY_GRADIENT ||
            has_role(account, i, TENSOR_CAST)) {
            ++*size_count_of(&sizes.weights, size);
        } else if (category == CATEGORY_ACTIVATION && !has_role(account, i, TENSOR_LOGITS)) {
            ++*size_count_of(&sizes.activations, size);
        } else if (category == CATEGORY_UNKNOWN && request_at(run, i)->older &&
                   request_at(run, i)->freed == NEVER) {
            ++*size_count_of(&sizes.standing, size);
        }
    }
    return sizes;
}

/* A backward pass makes gradients of activations and of weights alike. */
static bool is_of_weights(const Sizes *sizes, int64_t size) {
    return size_count(&sizes->weights, size) > 0 && size_count(&sizes->activations, size) == 0;
}

/* Without cuDNN a convolution unfolds one sample at a time, into a buffer of its own. */
static bool is_for_one_sample(const Program *program, uint32_t request) {
    return request_has(program, request, CUE_PER_SAMPLE) &&
           stack_has(program->cues,
                     freeing_stack(program->recording, request_at(program->run, request)),
                     CUE_PER_SAMPLE);
}

/* Weights that are older than the recording may go unrecognised, and autocast's copies with them.
 */
static bool is_cast_of_standing(const Program *program, const Sizes *sizes, uint32_t request) {
    return request_has(program, request, CUE_CAST) &&
           size_count(&sizes->standing, request_at(program->run, request)->size * 2) > 0;
}

static bool follows_batch(const Account *account, const Sizes *sizes, uint32_t request) {
    if (has_role(account, request, TENSOR_LOGITS)) {
        return true;
    }
    if (has_role(account, request, TENSOR_CAST) ||
        is_cast_of_standing(account->program, sizes, request)) {
        return false;
    }
    Phase phase = account->program->lives[request].made_in;
    switch (account->tensors.categories[request]) {
    case CATEGORY_INPUT:
    case CATEGORY_ACTIVATION:
    case CATEGORY_KV_CACHE:
        return true;
    case CATEGORY_TEMPORARY:
    case CATEGORY_LEAK:
    case CATEGORY_AUTOGRAD_DETAIL:
        return phase != PHASE_SETUP && !is_for_one_sample(account->program, request) &&
               !request_has(account->program, request,
                            CUE_OPTIMIZER | CUE_COMPILING | CUE_SHARDING) &&
               !is_of_weights(sizes, request_at(account->program->run, request)->size);
    default:
        return false;
    }
}

static bool failure_follows_batch(const Program *program, const Sizes *sizes,
                                  const FailedRequest *failure) {
    Phase phase = phase_of_moment(program, failure->moment);
    bool is_of_pass = phase == PHASE_DATA || phase == PHASE_FORWARD || phase == PHASE_BACKWARD;
    uint32_t fixed = CUE_OPTIMIZER | CUE_WORKSPACE | CUE_GATHER | CUE_BUCKET | CUE_SHARDING;
    return is_of_pass && !stack_has(program->cues, failure->stack, fixed) &&
           !is_of_weights(sizes, failure->size);
}

static Scaling batch_in(Stage stage) {
    return stage == STAGE_EVALUATION ? SCALES_WITH_EVAL_BATCH : SCALES_WITH_BATCH;
}

/* Requests come in order of birth, so the visit of the last one saves nearly every search. */
static Stage stage_of_birth(const Program *program, Moment born, uint32_t *visit) {
    bool is_same = *visit != NO_INDEX && visit_at(program, *visit)->moments.first <= born &&
                   (*visit + 1 == program->visits.count ||
                    born < visit_at(program, *visit + 1)->moments.first);
    *visit = is_same ? *visit : visit_of_moment(program, born);
    return *visit == NO_INDEX ? STAGE_UNKNOWN : visit_at(program, *visit)->stage;
}

static Scaling scaling_of_request(const Account *account, const Sizes *sizes, uint32_t index,
                                  uint32_t *visit) {
    const Program *program = account->program;
    const Request *request = request_at(program->run, index);
    if (follows_batch(account, sizes, index)) {
        return batch_in(stage_of_birth(program, request->born, visit));
    }
    switch (account->tensors.categories[index]) {
    case CATEGORY_PARAMETER:
    case CATEGORY_GRADIENT:
    case CATEGORY_OPTIMIZER_STATE:
    case CATEGORY_AUTOCAST_COPY:
        return SCALES_WITH_WEIGHTS;
    case CATEGORY_WORKSPACE:
        return SCALES_WITH_NOTHING;
    default:
        return has_role(account, index, TENSOR_CAST) ||
                       request_has(program, index, CUE_OPTIMIZER) ||
                       is_of_weights(sizes, request->size)
                   ? SCALES_WITH_WEIGHTS
                   : SCALES_WITH_NOTHING;
    }
}

static Scaling scaling_of_failure(const Account *account, const Sizes *sizes, size_t index) {
    const Program *program = account->program;
    const FailedRequest *failure = &program->run->workload.failures.items[index];
    if (has_role(account, tensor_of_failure(program->run, index), TENSOR_LOGITS) ||
        failure_follows_batch(program, sizes, failure)) {
        return batch_in(stage_of_moment(program, failure->moment));
    }
    return stack_has(program->cues, failure->stack, CUE_OPTIMIZER | CUE_MODULE_SETUP) ||
                   is_of_weights(sizes, failure->size)
               ? SCALES_WITH_WEIGHTS
               : SCALES_WITH_NOTHING;
}

void find_scalings(Arena *arena, const Account *account) {
    const Program *program = account->program;
    size_t served = request_count(program->run);
    Sizes sizes = learn_sizes(arena, account);
    uint32_t visit = NO_INDEX;
    for (uint32_t i = 0; i < account->tensors.count; i++) {
        account->tensors.items[i].scaling =
            (uint8_t)(i < served ? scaling_of_request(account, &sizes, i, &visit)
                                 : scaling_of_failure(account, &sizes, i - served));
    }
}
