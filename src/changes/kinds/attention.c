/* Attention that is written out makes score matrices: the product of queries and keys, a few more
 * blocks of that size, and a softmax. A fused kernel makes none of them. */
#include "changes/kinds/editors.h"
#include "changes/kinds/scores.h"
#include "program/timeline/size_counts.h"

typedef struct {
    SizeCounts scores;
    SizeCounts others;
} Sizes;

/* Outside the forward pass scores are known by their size, unless other activations have it too. */
static bool has_size_of_scores(const Sizes *sizes, int64_t size) {
    return size_count(&sizes->scores, size) > size_count(&sizes->others, size);
}

static void describe(Editor *editor, StackId product, StackId last) {
    const char *functional = "torch/nn/functional.py";
    editor->clues.line = innermost_line(editor, product);
    if (runs_through(editor, product, "transformers/models/", "") &&
        !runs_through(editor, product, "transformers/integrations/", "")) {
        editor->clues.way = WAY_TRANSFORMERS;
        editor->clues.line = cues_of_stack(editor, product)->caller;
    } else if (runs_through(editor, product, functional, "multi_head_attention_forward") &&
               cues_of_stack(editor, product)->line != cues_of_stack(editor, last)->line) {
        editor->clues.way = WAY_NEED_WEIGHTS;
    }
}

static Sizes drop_in_forward(Arena *arena, Editor *editor, RequestRange pass,
                             const bool *is_score) {
    Sizes sizes = {{.ids = {.arena = arena}}, {.ids = {.arena = arena}}};
    const Request *first = NULL;
    const Request *last = NULL;
    for (uint32_t i = pass.first; i < pass.end; i++) {
        const Request *request = request_at(editor->run, i);
        ++*size_count_of(is_score[i - pass.first] ? &sizes.scores : &sizes.others, request->size);
        if (is_score[i - pass.first]) {
            edit_resize(editor->edit, i, 0);
            first = first ? first : request;
            last = request;
        }
    }
    if (first && editor->clues.line == 0) {
        describe(editor, first->stack, last->stack);
    }
    return sizes;
}

static bool may_be_score(const Editor *editor, uint32_t request) {
    Category category = editor->categories[request];
    return category == CATEGORY_AUTOGRAD_DETAIL || category == CATEGORY_ACTIVATION ||
           category == CATEGORY_TEMPORARY;
}

static void drop_by_size(Editor *editor, const Sizes *sizes, const Visit *visit) {
    for (uint32_t i = visit->first_request; i < visit->end_request; i++) {
        if (may_be_score(editor, i) &&
            has_size_of_scores(sizes, request_at(editor->run, i)->size)) {
            edit_resize(editor->edit, i, 0);
        }
    }
}

static bool is_shared_size(const Sizes *sizes, int64_t size) {
    return size_count(&sizes->scores, size) > 0 && size_count(&sizes->others, size) > 0;
}

/* The size of a score that was saved for the backward pass, and that other activations have too;
 * or 0. */
static int64_t shared_size_of_saved(const Editor *editor, const Sizes *sizes, const Pass *pass,
                                    const bool *is_score) {
    RequestRange range = pass_requests(editor->program, pass);
    Window backward = visit_at(editor->program, pass->backward)->moments;
    int64_t size = 0;
    for (uint32_t i = range.first; i < range.end; i++) {
        const Request *request = request_at(editor->run, i);
        if (is_score[i - range.first] && window_holds(backward, request->freed) &&
            is_shared_size(sizes, request->size)) {
            size = max_i64(size, request->size);
        }
    }
    return size;
}

/* Where size does not tell, the backward pass is within attention while the saved block that it
 * freed last, or frees next, is a score. */
static void drop_in_backward(Arena *arena, Editor *editor, const Sizes *sizes, const Pass *pass,
                             const bool *is_score) {
    enum { NEGLIGIBLE_FRACTION = 16 };
    const Visit *backward = visit_at(editor->program, pass->backward);
    int64_t shared = shared_size_of_saved(editor, sizes, pass, is_score);
    RequestRange range = pass_requests(editor->program, pass);
    KeyedVec frees = {0};
    for (uint32_t i = range.first; i < range.end && shared > 0; i++) {
        const Request *request = request_at(editor->run, i);
        if (window_holds(backward->moments, request->freed) &&
            request->size >= shared / NEGLIGIBLE_FRACTION) {
            VEC_PUSH(arena, &frees, (Keyed){(uint64_t)request->freed, i - range.first});
        }
    }
    keyed_sort(arena, &frees);
    size_t next = 0;
    for (uint32_t i = backward->first_request; i < backward->end_request; i++) {
        const Request *request = request_at(editor->run, i);
        while (next < frees.count && (Moment)frees.items[next].key < request->born) {
            next++;
        }
        bool is_within = (next > 0 && is_score[frees.items[next - 1].index]) ||
                         (next < frees.count && is_score[frees.items[next].index]);
        bool goes = request->size == shared ? is_within : has_size_of_scores(sizes, request->size);
        if (goes && may_be_score(editor, i)) {
            edit_resize(editor->edit, i, 0);
        }
    }
}

/* The very first scores may be what does not fit, with no softmax yet to know them by. */
static void drop_failure(Editor *editor, const Sizes *sizes, const Visit *cut) {
    const Workload *workload = &editor->run->workload;
    size_t index = failure_at(workload, cut->moments.last);
    const FailedRequest *failure = &workload->failures.items[index];
    uint32_t first =
        cut->phase == PHASE_FORWARD ? unfinished_scores(editor, cut, failure) : NO_INDEX;
    if (first != NO_INDEX || has_size_of_scores(sizes, failure->size)) {
        editor->edit->failure_factors[index] = 0;
    }
    for (uint32_t i = first; i < cut->end_request; i++) {
        if (is_routine(editor->program, i) &&
            request_at(editor->run, i)->size * 5 > failure->size) {
            edit_resize(editor->edit, i, 0);
        }
    }
    if (first != NO_INDEX && editor->clues.line == 0) {
        StackId product =
            first < cut->end_request ? request_at(editor->run, first)->stack : failure->stack;
        describe(editor, product, product);
    }
}

/* What the recording shows of a step that began before it. */
static void drop_before(Editor *editor, const Sizes *sizes, const Pass *pass) {
    const Program *program = editor->program;
    edit_older_pass_like(editor, pass_requests(program, pass), pass_moments(program, pass).last,
                         ANSWER_UNKNOWN);
    for (uint32_t i = 0; i < pass->first_visit && program->history != HISTORY_WHOLE; i++) {
        if (visit_at(program, i)->phase == PHASE_BACKWARD) {
            drop_by_size(editor, sizes, visit_at(program, i));
        }
    }
}

void drop_attention_scores(Editor *editor) {
    const Program *program = editor->program;
    LayerFinder finder = layer_finder_new(editor->scratch, program);
    bool has_example = false;
    for (size_t i = 0; i < program->passes.count; i++) {
        const Pass *pass = &program->passes.items[i];
        Arena *scratch = arena_new(editor->scratch);
        const bool *is_score = find_scores(scratch, editor, &finder, pass);
        Sizes sizes = {0};
        if (is_score) {
            sizes = drop_in_forward(scratch, editor, pass_requests(program, pass), is_score);
        }
        if (is_score && pass->backward != NO_INDEX) {
            drop_in_backward(scratch, editor, &sizes, pass, is_score);
        }
        if (is_score && !has_example && can_be_example(program, pass)) {
            drop_before(editor, &sizes, pass);
            has_example = true;
        }
        if (last_visit_of(program, pass)->is_cut) {
            drop_failure(editor, &sizes, last_visit_of(program, pass));
        }
        arena_free(scratch);
    }
}
