/* Marks attention's scores in each forward pass, and then their gradients and recomputations. */
#include "program/tensors/scores.h"
#include "program/timeline/repeats.h"
#include "program/timeline/size_counts.h"

enum {
    /* Blocks below this part of the scores are statistics, which any operator may save. */
    NEGLIGIBLE_FRACTION = 16,
    /* The smallest of the scores is their mask, at a quarter of their size. */
    SMALLEST_FRACTION = 5,
};

static void mark(const Account *account, uint32_t tensor) {
    account->tensors.items[tensor].roles |= TENSOR_SCORE;
}

typedef struct {
    SizeCounts scores;
    SizeCounts others;
} Sizes;

/* Outside the forward pass scores are known by their size, unless other activations have it too. */
static bool has_size_of_scores(const Sizes *sizes, int64_t size) {
    return size_count(&sizes->scores, size) > size_count(&sizes->others, size);
}

static Sizes mark_in_forward(Arena *arena, const Account *account, RequestRange pass,
                             const bool *is_score) {
    Sizes sizes = {{.ids = {.arena = arena}}, {.ids = {.arena = arena}}};
    for (uint32_t i = pass.first; i < pass.end; i++) {
        const Request *request = request_at(account->program->run, i);
        ++*size_count_of(is_score[i - pass.first] ? &sizes.scores : &sizes.others, request->size);
        if (is_score[i - pass.first]) {
            mark(account, i);
        }
    }
    return sizes;
}

static bool may_be_score(const Account *account, uint32_t request) {
    Category category = account->tensors.categories[request];
    return category == CATEGORY_AUTOGRAD_DETAIL || category == CATEGORY_ACTIVATION ||
           category == CATEGORY_TEMPORARY;
}

static void mark_by_size(const Account *account, const Sizes *sizes, const Visit *visit) {
    for (uint32_t i = visit->first_request; i < visit->end_request; i++) {
        if (may_be_score(account, i) &&
            has_size_of_scores(sizes, request_at(account->program->run, i)->size)) {
            mark(account, i);
        }
    }
}

static bool is_shared_size(const Sizes *sizes, int64_t size) {
    return size_count(&sizes->scores, size) > 0 && size_count(&sizes->others, size) > 0;
}

/* The size of a score that was saved for the backward pass, and that other activations have too;
 * or 0. */
static int64_t shared_size_of_saved(const Account *account, const Sizes *sizes, const Pass *pass,
                                    const bool *is_score) {
    RequestRange range = pass_requests(account->program, pass);
    Window backward = visit_at(account->program, pass->backward)->moments;
    int64_t size = 0;
    for (uint32_t i = range.first; i < range.end; i++) {
        const Request *request = request_at(account->program->run, i);
        if (is_score[i - range.first] && window_holds(backward, request->freed) &&
            is_shared_size(sizes, request->size)) {
            size = max_i64(size, request->size);
        }
    }
    return size;
}

/* Where size does not tell, the backward pass is within attention while the saved block that it
 * freed last, or frees next, is a score. */
static void mark_in_backward(Arena *arena, const Account *account, const Sizes *sizes,
                             const Pass *pass, const bool *is_score) {
    const Visit *backward = visit_at(account->program, pass->backward);
    int64_t shared = shared_size_of_saved(account, sizes, pass, is_score);
    RequestRange range = pass_requests(account->program, pass);
    KeyedVec frees = {0};
    for (uint32_t i = range.first; i < range.end && shared > 0; i++) {
        const Request *request = request_at(account->program->run, i);
        if (window_holds(backward->moments, request->freed) &&
            request->size >= shared / NEGLIGIBLE_FRACTION) {
            VEC_PUSH(arena, &frees, (Keyed){(uint64_t)request->freed, i - range.first});
        }
    }
    keyed_sort(arena, &frees);
    size_t next = 0;
    for (uint32_t i = backward->first_request; i < backward->end_request; i++) {
        const Request *request = request_at(account->program->run, i);
        while (next < frees.count && (Moment)frees.items[next].key < request->born) {
            next++;
        }
        bool is_within = (next > 0 && is_score[frees.items[next - 1].index]) ||
                         (next < frees.count && is_score[frees.items[next].index]);
        bool goes = request->size == shared ? is_within : has_size_of_scores(sizes, request->size);
        if (goes && may_be_score(account, i)) {
            mark(account, i);
        }
    }
}

/* The very first scores may be what does not fit, with no softmax yet to know them by. */
static void mark_failure(const Account *account, const Sizes *sizes, const Visit *cut) {
    const Workload *workload = &account->program->run->workload;
    size_t index = failure_at(workload, cut->moments.last);
    const FailedRequest *failure = &workload->failures.items[index];
    uint32_t first =
        cut->phase == PHASE_FORWARD ? unfinished_scores(account, cut, failure) : NO_INDEX;
    if (first != NO_INDEX || has_size_of_scores(sizes, failure->size)) {
        mark(account, tensor_of_failure(account->program->run, index));
    }
    for (uint32_t i = first; i < cut->end_request; i++) {
        if (is_routine(account->program, i) &&
            request_at(account->program->run, i)->size * SMALLEST_FRACTION > failure->size) {
            mark(account, i);
        }
    }
}

/* What the recording shows of a step that began before it. */
static void mark_before(const Account *account, const Sizes *sizes, const Pass *pass) {
    const Program *program = account->program;
    for (uint32_t i = 0; i < pass->first_visit && program->history != HISTORY_WHOLE; i++) {
        if (visit_at(program, i)->phase == PHASE_BACKWARD) {
            mark_by_size(account, sizes, visit_at(program, i));
        }
    }
}

void find_scores(Arena *arena, const Account *account) {
    const Program *program = account->program;
    LayerFinder finder = layer_finder_new(arena, program, account->tensors.modules);
    bool has_example = false;
    for (size_t i = 0; i < program->passes.count; i++) {
        const Pass *pass = &program->passes.items[i];
        Arena *scratch = arena_new(arena);
        const bool *is_score = scores_of_pass(scratch, account, &finder, pass);
        Sizes sizes = {0};
        if (is_score) {
            sizes = mark_in_forward(scratch, account, pass_requests(program, pass), is_score);
        }
        if (is_score && pass->backward != NO_INDEX) {
            mark_in_backward(scratch, account, &sizes, pass, is_score);
        }
        if (is_score && !has_example && can_be_example(program, pass)) {
            mark_before(account, &sizes, pass);
            has_example = true;
        }
        if (last_visit_of(program, pass)->is_cut) {
            mark_failure(account, &sizes, last_visit_of(program, pass));
        }
        arena_free(scratch);
    }
}
