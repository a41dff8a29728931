/* Attention that is written out makes score matrices: the product of queries and keys, a few more
 * blocks of that size, and a softmax. A fused kernel makes none of them. */
#include "allocator/rules.h"
#include "changes/editors.h"
#include "program/layers.h"
#include "program/size_counts.h"

enum { MOST_REQUESTS_AROUND = 24, SMALL_FRACTION = 8 };

typedef struct {
    Editor *editor;
    RequestRange pass;
    int64_t size; /* of the softmax at hand */
    SizeCounts scores;
    SizeCounts others;
    bool *is_score; /* by request within the pass */
} Search;

/* Autocast widens the scores for the softmax and narrows them again, and a mask takes a byte each.
 */
static bool is_like_scores(const Search *search, uint32_t request) {
    int64_t size = request_at(search->editor->run, request)->size;
    bool is_multiplied = request_has(search->editor->program, request, CUE_MATMUL | CUE_CAST);
    return size == search->size ||
           (size * 2 == search->size &&
            (is_multiplied || !search->editor->program->cues->has_native_frames)) ||
           (size * 4 == search->size &&
            request_has(search->editor->program, request, CUE_SOFTMAX | CUE_MASK));
}

static bool is_small(const Search *search, uint32_t request) {
    return !is_routine(search->editor->program, request) ||
           request_at(search->editor->run, request)->size * SMALL_FRACTION <= search->size;
}

/* NO_INDEX if nothing of the softmax's size comes just before it. */
static uint32_t first_of_scores(const Search *search, uint32_t softmax) {
    uint32_t first = NO_INDEX;
    for (uint32_t i = softmax; i-- > search->pass.first && softmax - i <= MOST_REQUESTS_AROUND;) {
        if (is_like_scores(search, i)) {
            first = i;
            if (request_has(search->editor->program, i, CUE_BATCHED_MATMUL) &&
                !request_has(search->editor->program, i, CUE_CAST)) {
                break;
            }
        } else if (!is_small(search, i)) {
            break;
        }
    }
    return first;
}

static uint32_t end_of_scores(const Search *search, uint32_t softmax) {
    const Program *program = search->editor->program;
    uint32_t end = softmax + 1;
    for (uint32_t i = end; i < search->pass.end && i - softmax <= MOST_REQUESTS_AROUND; i++) {
        bool is_product = request_has(program, i, CUE_MATMUL) && !request_has(program, i, CUE_CAST);
        if (is_product || !(is_like_scores(search, i) || is_small(search, i))) {
            break;
        }
        end = is_like_scores(search, i) ? i + 1 : end;
    }
    return end;
}

static bool lies_in_layer(const LayerVec *layers, uint32_t request) {
    for (size_t i = 0; i < layers->count; i++) {
        if (request < layers->items[i].requests.end) {
            return request >= layers->items[i].requests.first;
        }
    }
    return false;
}

/* A classifier's softmax follows a plain product, and lies in no layer. */
static void mark_scores(Search *search, LayerFinder *finder, const Pass *pass) {
    const Program *program = search->editor->program;
    const LayerVec *layers = NULL;
    for (uint32_t i = search->pass.first; i < search->pass.end; i++) {
        if (!request_has(program, i, CUE_SOFTMAX) || search->is_score[i - search->pass.first]) {
            continue;
        }
        search->size = request_at(program->run, i)->size;
        uint32_t first = first_of_scores(search, i);
        if (first == NO_INDEX || request_has(program, first, CUE_SOFTMAX)) {
            continue;
        }
        if (!program->cues->has_native_frames) {
            layers = layers ? layers : layers_of_pass(finder, pass);
        }
        if (layers ? !lies_in_layer(layers, i) : !request_has(program, first, CUE_BATCHED_MATMUL)) {
            continue;
        }
        uint32_t end = end_of_scores(search, i);
        for (uint32_t k = first; k < end; k++) {
            search->is_score[k - search->pass.first] |=
                is_like_scores(search, k) && is_routine(program, k);
        }
        i = end - 1;
    }
}

static void drop_in_forward(Search *search) {
    Editor *editor = search->editor;
    for (uint32_t i = search->pass.first; i < search->pass.end; i++) {
        bool is_score = search->is_score[i - search->pass.first];
        ++*size_count_of(is_score ? &search->scores : &search->others,
                         request_at(editor->run, i)->size);
        if (is_score) {
            edit_resize(editor->edit, i, 0);
        }
    }
}

/* Elsewhere scores are known by their size, unless other activations have it too. */
static bool has_size_of_scores(const Search *search, int64_t size) {
    return size_count(&search->scores, size) > size_count(&search->others, size);
}

static void drop_in_backward(const Search *search, const Visit *backward) {
    Editor *editor = search->editor;
    for (uint32_t i = backward->first_request; i < backward->end_request; i++) {
        if (editor->categories[i] == CATEGORY_AUTOGRAD_DETAIL &&
            has_size_of_scores(search, request_at(editor->run, i)->size)) {
            edit_resize(editor->edit, i, 0);
        }
    }
}

/* The very first scores may be what does not fit. They are then known by being a batched product
 * that is far larger than the block before it. */
static void drop_failure(const Search *search, const Visit *cut) {
    Editor *editor = search->editor;
    const Workload *workload = &editor->run->workload;
    size_t index = failure_at(workload, cut->moments.last);
    const FailedRequest *failure = &workload->failures.items[index];
    int64_t previous = cut->end_request > cut->first_request
                           ? request_at(editor->run, cut->end_request - 1)->size
                           : 0;
    bool is_first = cut->phase == PHASE_FORWARD && failure->size >= 4 * previous &&
                    stack_has(editor->program->cues, failure->stack, CUE_BATCHED_MATMUL);
    bool follows_product = cut->phase == PHASE_FORWARD && failure->size >= previous &&
                           failure->size <= 2 * previous + BLOCK_ALIGNMENT &&
                           cut->end_request > cut->first_request && !is_first &&
                           stack_has(editor->program->cues, failure->stack, CUE_SOFTMAX) &&
                           request_has(editor->program, cut->end_request - 1, CUE_BATCHED_MATMUL);
    if (is_first || follows_product || has_size_of_scores(search, failure->size)) {
        editor->edit->failure_factors[index] = 0;
    }
}

void drop_attention_scores(Editor *editor) {
    const Program *program = editor->program;
    LayerFinder finder = layer_finder_new(editor->scratch, program);
    for (size_t i = 0; i < program->passes.count && program->cues->shows_softmax; i++) {
        const Pass *pass = &program->passes.items[i];
        Arena *scratch = arena_new(editor->scratch);
        RequestRange range = pass_requests(program, pass);
        Search search = {editor, range, .scores = {.ids = {.arena = scratch}},
                         .others = {.ids = {.arena = scratch}},
                         .is_score = NEW_ARRAY(scratch, bool, range.end - range.first)};
        mark_scores(&search, &finder, pass);
        drop_in_forward(&search);
        const Visit *last =
            visit_at(program, pass->backward != NO_INDEX ? pass->backward : pass->end_visit - 1);
        if (pass->backward != NO_INDEX && search.scores.counts.count > 0) {
            drop_in_backward(&search, last);
        }
        if (last->is_cut) {
            drop_failure(&search, last);
        }
        arena_free(scratch);
    }
}
