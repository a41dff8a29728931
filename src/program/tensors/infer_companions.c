/* Blocks that go with the parameters: gradients that an OOM left unfinished, and casts. */
#include "program/tensors/inference.h"

/* A block that a backward pass still held at an OOM is a gradient if a parameter awaits one. */
static void find_unfinished_gradients(Inference *inference, const Visit *backward,
                                      bool adds_to_old) {
    const Program *program = inference->program;
    Arena *scratch = arena_new(inference->scratch);
    bool knows_gradients = inference->gradients.counts.count > 0;
    SizeCounts awaited =
        size_counts_copy(scratch, knows_gradients ? &inference->gradients : &inference->parameters);
    for (uint32_t i = backward->first_request; i < backward->end_request && !adds_to_old; i++) {
        if (inference->categories[i] == CATEGORY_AUTOGRAD_DETAIL &&
            outlives(program, backward, i) && size_count_take(&awaited, size_of(inference, i))) {
            inference->categories[i] = CATEGORY_GRADIENT;
        }
    }
    arena_free(scratch);
}

static bool may_be_cast(const Inference *inference, uint32_t request) {
    if (inference->program->lives[request].is_cached_cast) {
        return true;
    }
    return inference->categories[request] == CATEGORY_ACTIVATION &&
           (request_has(inference->program, request, CUE_CAST) ||
            !inference->program->cues->has_native_frames);
}

static int64_t count_large_parameters(const SizeCounts *parameters) {
    int64_t count = 0;
    for (size_t id = 0; id < parameters->counts.count; id++) {
        count += size_at(parameters, id) >= LARGE_PARAMETER ? parameters->counts.items[id] : 0;
    }
    return count;
}

/* Autocast converts activations too, so a copy must have half the size of a parameter that has no
 * copy yet. A few sizes match by chance, and so most parameters must have one. */
static void find_autocast_copies(Inference *inference, const Visit *call, IndexVec *copies) {
    Arena *scratch = arena_new(inference->scratch);
    SizeCounts uncopied = size_counts_copy(scratch, &inference->parameters);
    KeyIds sizes = {.arena = scratch};
    copies->count = 0;
    for (uint32_t i = call->first_request; i < call->end_request; i++) {
        int64_t size = size_of(inference, i) * 2;
        if (size >= LARGE_PARAMETER && may_be_cast(inference, i) &&
            size_count_take(&uncopied, size)) {
            VEC_PUSH(inference->scratch, copies, i);
            key_id(&sizes, (uint64_t)size);
        }
    }
    bool are_copies =
        sizes.keys.count >= 2 &&
        (int64_t)copies->count * 3 >= count_large_parameters(&inference->parameters) * 2;
    for (size_t i = 0;
         i < copies->count && (are_copies || (call->is_cut && inference->has_autocast)); i++) {
        inference->categories[copies->items[i]] = CATEGORY_AUTOCAST_COPY;
    }
    inference->has_autocast |= are_copies;
    arena_free(scratch);
}

void infer_from_parameters(Inference *inference) {
    const Program *program = inference->program;
    IndexVec copies = {0};
    bool has_gradients = false; /* from a backward pass that no update has followed */
    for (size_t i = 0; i < program->visits.count; i++) {
        const Visit *visit = visit_at(program, i);
        if (visit->phase == PHASE_BACKWARD) {
            if (visit->is_cut) {
                find_unfinished_gradients(inference, visit, has_gradients);
            }
            has_gradients = !visit->trains;
        } else if (visit->phase == PHASE_FORWARD) {
            find_autocast_copies(inference, visit, &copies);
        }
    }
}
