/* Finds the sizes of one whole model's gradients, and the gradients that an OOM left unfinished. */
#include "program/tensors/inference.h"

static void count_if_gradient(const Inference *inference, uint32_t index, Window backward,
                              SizeCounts *counts) {
    const Request *request = request_of(inference, index);
    if ((request->born >= backward.first || request->freed > backward.last) &&
        inference->categories[index] == CATEGORY_GRADIENT &&
        !request_has(inference->program, index, CUE_BUCKET)) {
        ++*size_count_of(counts, request->size);
    }
}

/* Takes the gradients that a backward pass made or left, if they are the most seen so far. */
static void try_backward_pass(Inference *inference, const Visit *backward) {
    SizeCounts counts = {.ids = {.arena = inference->scratch}};
    for (uint32_t i = 0; i < backward->end_request; i++) {
        if (!request_of(inference, i)->older) {
            count_if_gradient(inference, i, backward->moments, &counts);
        }
    }
    for (size_t i = 0; i < inference->older.count; i++) {
        count_if_gradient(inference, inference->older.items[i], backward->moments, &counts);
    }
    if (size_counts_bytes(&counts) > size_counts_bytes(&inference->gradients)) {
        inference->gradients = counts;
    }
}

static void take_sizes_from_backward_passes(Inference *inference) {
    const Program *program = inference->program;
    for (size_t i = 0, tried = 0; i < program->visits.count && tried < MOST_PASSES_TRIED; i++) {
        if (visit_at(program, i)->phase == PHASE_BACKWARD) {
            try_backward_pass(inference, visit_at(program, i));
            tried++;
        }
    }
    /* The gradients of the step before the recording may be all that there is to go by. */
    try_backward_pass(inference, &(Visit){{START, START}});
}

static bool has_standing_sets(const Inference *inference, const SizeCounts *set, int sets) {
    SizeCounts lacking = size_counts_times(inference->scratch, set, sets);
    for (size_t i = 0; i < inference->standing.count; i++) {
        size_count_take(&lacking, size_of(inference, inference->standing.items[i]));
    }
    return is_nearly_whole(&lacking, set);
}

/* Gradients may lie in buckets or shards of other sizes. But most of PyTorch's optimizers make one
 * temporary for each parameter, and those give the sizes instead. */
static void take_sizes_from_optimizer(Inference *inference, int states) {
    const Program *program = inference->program;
    size_t index = 0;
    while (index < program->visits.count && visit_at(program, index)->phase != PHASE_OPTIMIZER) {
        index++;
    }
    if (index == program->visits.count || states == 0 ||
        has_standing_sets(inference, &inference->gradients, 1 + states)) {
        return;
    }
    SizeCounts sizes = {.ids = {.arena = inference->scratch}};
    const Visit *visit = visit_at(program, index);
    for (uint32_t i = visit->first_request; i < visit->end_request; i++) {
        *size_count_of(&sizes, size_of(inference, i)) +=
            inference->categories[i] == CATEGORY_TEMPORARY &&
            request_has(program, i, CUE_TORCH_OPTIMIZER);
    }
    if (has_standing_sets(inference, &sizes, 1 + states)) {
        inference->has_standing_gradients = inference->gradients.counts.count == 0 &&
                                            has_standing_sets(inference, &sizes, 2 + states);
        inference->gradients = sizes;
    }
}

/* Gradients that are zeroed in place are never made again, but each backward pass makes a block of
 * each one's size to add to it. The sizes that no forward pass has then vote on how many blocks
 * stand for each gradient: the weight, the gradient itself and any states. */
static void take_sizes_from_additions(Inference *inference, const Pass *pass) {
    SizeCounts standing = {.ids = {.arena = inference->scratch}};
    SizeCounts forward = standing;
    SizeCounts backward = standing;
    for (size_t i = 0; i < inference->standing.count; i++) {
        ++*size_count_of(&standing, size_of(inference, inference->standing.items[i]));
    }
    const Visit *visit = visit_at(inference->program, pass->backward);
    for (uint32_t i = pass_requests(inference->program, pass).first; i < visit->end_request; i++) {
        *size_count_of(i < visit->first_request ? &forward : &backward, size_of(inference, i)) +=
            is_traced(request_of(inference, i));
    }
    int64_t votes[2 + MOST_STATES + 1] = {0};
    int64_t sets = 0;
    for (size_t id = 0; id < standing.counts.count; id++) {
        int64_t size = size_at(&standing, id);
        int64_t count = standing.counts.items[id];
        int64_t made = size_count(&forward, size) == 0 ? size_count(&backward, size) : 0;
        int64_t ratio = made > 0 && count % made == 0 ? count / made : 0;
        if (ratio >= 2 && ratio < (int64_t)COUNT_OF(votes)) {
            votes[ratio] += size * made;
            sets = votes[ratio] > votes[sets] ? ratio : sets;
        }
    }
    for (size_t id = 0; id < standing.counts.count && sets > 0; id++) {
        int64_t size = size_at(&standing, id);
        if (size_count(&backward, size) > 0) {
            *size_count_of(&inference->gradients, size) = standing.counts.items[id] / sets;
        }
    }
    inference->has_standing_gradients = sets > 0;
}

void infer_gradient_sizes(Inference *inference, int states) {
    const Program *program = inference->program;
    take_sizes_from_backward_passes(inference);
    take_sizes_from_optimizer(inference, states);
    for (size_t i = 0; i < program->passes.count && inference->gradients.counts.count == 0; i++) {
        if (program->passes.items[i].backward != NO_INDEX) {
            take_sizes_from_additions(inference, &program->passes.items[i]);
            break;
        }
    }
}

/* A block that a backward pass still held at an OOM is a gradient if a parameter awaits one. */
static void find_unfinished_gradients(Inference *inference, const Visit *backward) {
    const Program *program = inference->program;
    Arena *scratch = arena_new(inference->scratch);
    bool knows_gradients = inference->gradients.counts.count > 0;
    SizeCounts awaited =
        size_counts_copy(scratch, knows_gradients ? &inference->gradients : &inference->parameters);
    for (uint32_t i = backward->first_request; i < backward->end_request; i++) {
        if (inference->categories[i] == CATEGORY_AUTOGRAD_DETAIL &&
            outlives(program, backward, i) && size_count_take(&awaited, size_of(inference, i))) {
            inference->categories[i] = CATEGORY_GRADIENT;
        }
    }
    arena_free(scratch);
}

void infer_unfinished_gradients(Inference *inference) {
    const Program *program = inference->program;
    bool adds_to_old = false; /* gradients, from a backward pass that no update has followed */
    for (size_t i = 0; i < program->visits.count; i++) {
        const Visit *visit = visit_at(program, i);
        if (visit->phase == PHASE_BACKWARD) {
            if (visit->is_cut && !adds_to_old) {
                find_unfinished_gradients(inference, visit);
            }
            adds_to_old = !visit->trains;
        }
    }
}
