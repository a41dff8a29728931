#include "program/tensors/tensors.h"

#include "program/tensors/categories.h"
#include "program/timeline/roles.h"

/* What an OOM leaves alive of a pass was saved too, though no backward pass came to free it. */
static void find_saved(const Account *account, const Pass *pass) {
    const Program *program = account->program;
    Window last = last_visit_of(program, pass)->moments;
    Moment kept_past = pass_is_cut(program, pass) ? last.last : NEVER;
    RequestRange range = pass_requests(program, pass);
    for (uint32_t i = range.first; i < range.end; i++) {
        const Request *request = request_at(program->run, i);
        Category category = account->tensors.categories[i];
        bool is_consumed = pass->backward != NO_INDEX && window_holds(last, request->freed);
        if ((category == CATEGORY_ACTIVATION || category == CATEGORY_AUTOCAST_COPY) &&
            is_traced(request) && (is_consumed || request->freed > kept_past)) {
            account->tensors.items[i].roles |= TENSOR_SAVED;
        }
    }
}

static void find_outputs(const Account *account, const Pass *pass) {
    for (uint32_t i = pass->first_visit; i < pass->end_visit; i++) {
        uint32_t result = result_of_call(account->program, visit_at(account->program, i));
        if (result != NO_INDEX) {
            account->tensors.items[result].roles |= TENSOR_OUTPUT;
        }
    }
}

void describe_tensors(Arena *arena, Account *account) {
    const Program *program = account->program;
    Tensors *tensors = &account->tensors;
    tensors->count = tensor_of_failure(program->run, program->run->workload.failures.count);
    tensors->items = NEW_ARRAY(arena, Tensor, tensors->count);
    tensors->categories = NEW_ARRAY(arena, uint8_t, tensors->count);
    categorise(arena, account);
    apply_recorded_labels(arena, account);
    for (size_t i = 0; i < program->passes.count; i++) {
        find_saved(account, &program->passes.items[i]);
        find_outputs(account, &program->passes.items[i]);
    }
    Arena *scratch = arena_new(arena);
    find_casts(scratch, account);
    find_scores(scratch, account);
    find_logits(account);
    find_scalings(scratch, account);
    find_element_sizes(scratch, account);
    find_unowned_gradients(scratch, account);
    arena_free(scratch);
}
