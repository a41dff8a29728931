/* The copies of weights that autocast makes, and whether its cache keeps them. The category goes
 * only to those that a whole model's copies vouch for, but any such copy follows the weights. */
#include "program/tensors/tensors.h"
#include "program/timeline/repeats.h"
#include "program/timeline/size_counts.h"

typedef struct {
    const Account *account;
    SizeCounts weights;
    SizeCounts gradients;
    bool has_autocast;
} Model;

static Model learn_model(Arena *arena, const Account *account) {
    SizeCounts none = {.ids = {.arena = arena}};
    Model model = {account, none, none};
    for (uint32_t i = 0; i < request_count(account->program->run); i++) {
        Category category = account->tensors.categories[i];
        if (category == CATEGORY_PARAMETER || category == CATEGORY_GRADIENT) {
            ++*size_count_of(category == CATEGORY_PARAMETER ? &model.weights : &model.gradients,
                             request_at(account->program->run, i)->size);
        }
        model.has_autocast |= category == CATEGORY_AUTOCAST_COPY;
    }
    return model;
}

static bool shares_line(const Program *program, uint32_t request, uint32_t other) {
    return line_of_request(program, request) == line_of_request(program, other);
}

/* An operator converts its bias, its weight and its input, in that order, and then makes its
 * result. So the weight's copy is the first large block of a line that goes on. */
static bool is_converted_weight(const Model *model, const Visit *call, uint32_t request) {
    const Program *program = model->account->program;
    int64_t size = request_at(program->run, request)->size;
    bool may_be_cast = program->cues->has_native_frames ? request_has(program, request, CUE_CAST)
                                                        : model->has_autocast;
    if (!may_be_cast || size * 2 < LARGE_PARAMETER || size_count(&model->weights, size * 2) == 0 ||
        request + 1 == call->end_request || !shares_line(program, request, request + 1)) {
        return false;
    }
    bool follows_large = request > call->first_request &&
                         shares_line(program, request, request - 1) &&
                         request_at(program->run, request - 1)->size * 2 >= LARGE_PARAMETER;
    if (program->cues->has_native_frames) {
        return !(follows_large && request_has(program, request - 1, CUE_CAST)) &&
               request_has(program, request + 1, CUE_CAST | CUE_MATMUL);
    }
    return !follows_large && request_has(program, request, CUE_LINEAR | CUE_FUNCTIONAL);
}

/* The cache takes one copy of each weight that needs a gradient. */
static void mark_in_call(Arena *arena, const Model *model, const Visit *call) {
    const Account *account = model->account;
    SizeCounts uncopied = size_counts_copy(arena, &model->weights);
    for (uint32_t i = call->first_request; i < call->end_request; i++) {
        if (account->tensors.categories[i] != CATEGORY_AUTOCAST_COPY &&
            !is_converted_weight(model, call, i)) {
            continue;
        }
        int64_t weight = request_at(account->program->run, i)->size * 2;
        bool is_frozen =
            model->gradients.counts.count > 0 && size_count(&model->gradients, weight) == 0;
        bool is_cached = size_count_take(&uncopied, weight) && !is_frozen;
        account->tensors.items[i].roles |= TENSOR_CAST;
        if (!is_cached && !account->program->lives[i].is_cached_cast) {
            account->tensors.items[i].roles |= TENSOR_UNCACHED;
        }
    }
}

void find_casts(Arena *arena, const Account *account) {
    const Program *program = account->program;
    Model model = learn_model(arena, account);
    for (uint32_t i = 0; i < account->tensors.count; i++) {
        if (account->tensors.categories[i] == CATEGORY_AUTOCAST_COPY) {
            account->tensors.items[i].roles |= TENSOR_CAST;
        }
    }
    for (size_t i = 0; i < program->visits.count; i++) {
        if (visit_at(program, i)->phase == PHASE_FORWARD) {
            Arena *scratch = arena_new(arena);
            mark_in_call(scratch, &model, visit_at(program, i));
            arena_free(scratch);
        }
    }
}
