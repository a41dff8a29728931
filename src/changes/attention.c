/* Attention that is written out makes score matrices: the product of queries and keys, a few more
 * blocks of that size, and a softmax. A fused kernel makes none of them. */
#include "changes/editors.h"
#include "changes/scores.h"
#include "program/size_counts.h"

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

static void drop_by_size(Editor *editor, const Sizes *sizes, const Visit *visit) {
    for (uint32_t i = visit->first_request; i < visit->end_request; i++) {
        Category category = editor->categories[i];
        bool may_be_score = category == CATEGORY_AUTOGRAD_DETAIL ||
                            category == CATEGORY_ACTIVATION || category == CATEGORY_TEMPORARY;
        if (may_be_score && has_size_of_scores(sizes, request_at(editor->run, i)->size)) {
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
            drop_by_size(editor, &sizes, visit_at(program, pass->backward));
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
