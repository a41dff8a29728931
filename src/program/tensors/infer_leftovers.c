/* The standing blocks that are left when each gradient has its weight and its state. */
#include "program/tensors/inference.h"
#include "program/timeline/shapes.h"

/* Beside cuBLAS's workspace, a lone block of the size of cuBLASLt's is no weight. */
static void assign_older_workspace(Inference *inference) {
    bool has_cublas = false;
    IndexVec found = {0};
    for (size_t i = 0; i < inference->older.count; i++) {
        uint32_t request = inference->older.items[i];
        has_cublas |= inference->categories[request] == CATEGORY_WORKSPACE;
        if (is_unknown(inference, request) && size_of(inference, request) == CUBLASLT_WORKSPACE &&
            request_of(inference, request)->freed == NEVER) {
            VEC_PUSH(inference->scratch, &found, request);
        }
    }
    if (has_cublas && found.count == 1) {
        inference->categories[found.items[0]] = CATEGORY_WORKSPACE;
    }
}

/* Frozen weights come in several large sizes that repeat, and a data set in one. */
static bool look_like_weights(const SizeCounts *blocks) {
    int64_t repeated_bytes = 0;
    int repeated_sizes = 0;
    for (size_t id = 0; id < blocks->counts.count; id++) {
        if (blocks->counts.items[id] > 1 && size_at(blocks, id) >= LARGE_PARAMETER) {
            repeated_bytes += size_at(blocks, id) * blocks->counts.items[id];
            repeated_sizes++;
        }
    }
    return repeated_sizes >= FEWEST_SIZES_OF_A_MODEL &&
           repeated_bytes * 2 > size_counts_bytes(blocks);
}

/* DDP's buckets add up to the gradients in other sizes. Where nothing is trained, blocks with no
 * stack could be anything. */
static Category category_of_stackless(const Inference *inference) {
    SizeCounts blocks = {.ids = {.arena = inference->scratch}};
    for (size_t i = 0; i < inference->standing.count; i++) {
        uint32_t request = inference->standing.items[i];
        if (is_unknown(inference, request) && request_of(inference, request)->stack == 0) {
            ++*size_count_of(&blocks, size_of(inference, request));
        }
    }
    int64_t bytes = size_counts_bytes(&blocks);
    int64_t gradients = size_counts_bytes(&inference->gradients);
    if (gradients == 0) {
        return CATEGORY_UNKNOWN;
    }
    if (inference->program->cues->shows_ddp && bytes >= gradients &&
        bytes - gradients <= gradients / (100 / BUCKET_PADDING_PERCENT)) {
        return CATEGORY_GRADIENT;
    }
    return look_like_weights(&blocks) && bytes * 2 > gradients ? CATEGORY_PARAMETER
                                                               : CATEGORY_UNKNOWN;
}

static const StackCues *cues_of(const Inference *inference, uint32_t request) {
    return &inference->program->cues->of_stack[request_of(inference, request)->stack];
}

/* The lines that build a model. Its constructors made some weight that is known already, or made
 * layer after layer at one line. A data set's constructor moves its tensors there, or makes few. */
static KeyIds lines_that_build_models(const Inference *inference) {
    KeyIds lines = {.arena = inference->scratch};
    KeyIds constructors = {.arena = inference->scratch};
    for (size_t i = 0; i < inference->standing.count; i++) {
        uint32_t request = inference->standing.items[i];
        const StackCues *cues = cues_of(inference, request);
        if (!(cues->cues & CUE_CONSTRUCTOR)) {
            continue;
        }
        size_t known = constructors.keys.count;
        bool is_another_layer =
            size_of(inference, request) >= LARGE_PARAMETER && !(cues->cues & CUE_CAST) &&
            key_id(&constructors, pair_key(cues->construction, cues->constructor)) < known;
        if (is_another_layer || inference->categories[request] == CATEGORY_PARAMETER) {
            key_id(&lines, cues->construction);
        }
    }
    return lines;
}

/* Passes need weights. Where none are known, the weakest sign of them will do. */
static void assign_by_stacks(Inference *inference) {
    const Program *program = inference->program;
    Category of_stackless = category_of_stackless(inference);
    KeyIds models = lines_that_build_models(inference);
    bool lacks_weights = program->passes.count > 0;
    for (size_t i = 0; i < inference->standing.count; i++) {
        uint32_t request = inference->standing.items[i];
        lacks_weights &= inference->categories[request] != CATEGORY_PARAMETER &&
                         !request_of(inference, request)->older;
    }
    for (size_t i = 0; i < inference->standing.count; i++) {
        uint32_t request = inference->standing.items[i];
        if (!is_unknown(inference, request)) {
            continue;
        }
        bool is_in_model = request_has(program, request, CUE_MODEL_FILE) &&
                           key_is_known(&models, cues_of(inference, request)->construction);
        if (request_of(inference, request)->stack == 0) {
            inference->categories[request] = (uint8_t)of_stackless;
        } else if (is_in_model ||
                   (lacks_weights && request_has(program, request, CUE_MODEL_FILE | CUE_LOAD))) {
            inference->categories[request] = CATEGORY_PARAMETER;
        }
    }
}

/* Unknown blocks are state only if they match nearly all of the gradients. */
static void assign_set_of_states(Inference *inference, const IndexVec *blocks) {
    SizeCounts lacking = size_counts_copy(inference->scratch, &inference->gradients);
    IndexVec found = {0};
    for (size_t i = 0; i < blocks->count; i++) {
        if (is_unknown(inference, blocks->items[i]) &&
            size_count_take(&lacking, size_of(inference, blocks->items[i]))) {
            VEC_PUSH(inference->scratch, &found, blocks->items[i]);
        }
    }
    bool is_whole = found.count > 1 && is_nearly_whole(&lacking, &inference->gradients);
    for (size_t i = 0; i < found.count && is_whole; i++) {
        inference->categories[found.items[i]] = CATEGORY_OPTIMIZER_STATE;
    }
}

/* An update that is written by hand makes its state anywhere, up to the end of its first step. */
static void assign_state_made_by_hand(Inference *inference) {
    const Program *program = inference->program;
    const Loop *loop = program->main_loop;
    if (program->cues->shows_optimizer || !loop || loop->kind != LOOP_TRAINING) {
        return;
    }
    Moment settled = loop->rounds.items[loop->rounds.count > 1].last;
    Moment last_round = VEC_LAST(&loop->rounds).first;
    uint32_t end = visit_at(program, visit_of_moment(program, settled))->end_request;
    IndexVec lasting = {0};
    for (uint32_t i = 0; i < end; i++) {
        const Request *request = request_of(inference, i);
        if (is_traced(request) && request->born < last_round && request->freed > last_round &&
            !cues_of(inference, i)->is_clone) {
            VEC_PUSH(inference->scratch, &lasting, i);
        }
    }
    for (int i = 0; i < MOST_STATES; i++) {
        assign_set_of_states(inference, &lasting);
    }
}

/* An older block is a weight if its size fits what a pass makes with weights. An embedding gives no
 * product, but has the size of the last layer, so a size may have one more block than uses. With
 * more than that, its blocks could as well be state or a cache. */
static void assign_weights_used_in(Inference *inference, const Pass *pass) {
    Arena *scratch = arena_new(inference->scratch);
    const IndexVec *standing = &inference->standing;
    /* The visit before the pass makes its batch. */
    RequestRange range = pass_requests(inference->program, pass);
    range.first =
        visit_at(inference->program, pass->first_visit - (pass->first_visit > 0))->first_request;
    Shapes shapes = shapes_of(scratch, inference->program, range);
    SizeCounts weights = {.ids = {.arena = scratch}};
    for (size_t i = 0; i < standing->count; i++) {
        if (may_be_older_weight(inference, standing->items[i])) {
            note_size(&weights, size_of(inference, standing->items[i]));
        }
    }
    for (size_t id = 0; id < weights.counts.count; id++) {
        int64_t size = size_at(&weights, id);
        /* Blocks of a size that the pass makes may be left from an earlier one. */
        bool has_other_use =
            size_count(&shapes.inputs, size) > 0 || size_count(&inference->gradients, size) > 0;
        int64_t uses = has_other_use ? 0 : possible_uses(&shapes, size);
        weights.counts.items[id] *= uses > 0 && weights.counts.items[id] <= uses + 1;
    }
    for (size_t i = 0; i < standing->count; i++) {
        uint32_t request = standing->items[i];
        if (may_be_older_weight(inference, request) &&
            size_count_take(&weights, size_of(inference, request))) {
            inference->categories[request] = CATEGORY_PARAMETER;
        }
    }
    arena_free(scratch);
}

void infer_leftovers(Inference *inference) {
    const Program *program = inference->program;
    assign_older_workspace(inference);
    assign_by_stacks(inference);
    assign_state_made_by_hand(inference);
    size_t passes = inference->older.count > 0 ? program->passes.count : 0;
    for (size_t i = 0; i < min_size(passes, MOST_PASSES_TRIED); i++) {
        assign_weights_used_in(inference, &program->passes.items[i]);
    }
}
