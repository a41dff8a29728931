/* Autocast's copies of the weights, each of which has half the size of its weight. */
#include "program/tensors/inference.h"

/* Python's frames alone do not show a conversion, so there any activation may be one. */
static bool may_be_cast(const Inference *inference, uint32_t request) {
    const Program *program = inference->program;
    Category category = inference->categories[request];
    if (program->lives[request].is_cached_cast || category == CATEGORY_AUTOCAST_COPY) {
        return true;
    }
    if (!program->cues->has_native_frames) {
        return category == CATEGORY_ACTIVATION;
    }
    /* An operator converts its weight and its input in turn, and their sizes may be the same. */
    bool is_second =
        request > 0 && size_of(inference, request - 1) == size_of(inference, request) &&
        request_of(inference, request - 1)->stack == request_of(inference, request)->stack;
    return request_has(program, request, CUE_CAST) && !is_second &&
           (category == CATEGORY_ACTIVATION || category == CATEGORY_TEMPORARY);
}

static int64_t count_large(const SizeCounts *sizes) {
    int64_t count = 0;
    for (size_t id = 0; id < sizes->counts.count; id++) {
        count += size_at(sizes, id) >= LARGE_PARAMETER ? sizes->counts.items[id] : 0;
    }
    return count;
}

typedef struct {
    IndexVec blocks;
    SizeCounts weights; /* that they are copies of */
    bool are_convincing;
} Copies;

/* Autocast converts activations too, so a copy must match a weight that has no copy yet. A few
 * sizes match by chance, and so most of the weights must have one. */
static Copies match_copies(Arena *arena, const Inference *inference, const Visit *call,
                           const SizeCounts *weights) {
    SizeCounts uncopied = size_counts_copy(arena, weights);
    Copies copies = {.weights = {.ids = {.arena = arena}}};
    for (uint32_t i = call->first_request; i < call->end_request; i++) {
        int64_t size = size_of(inference, i) * 2;
        if (size >= LARGE_PARAMETER && may_be_cast(inference, i) &&
            size_count_take(&uncopied, size)) {
            VEC_PUSH(arena, &copies.blocks, i);
            ++*size_count_of(&copies.weights, size);
        }
    }
    copies.are_convincing = copies.weights.counts.count >= FEWEST_SIZES_OF_A_MODEL &&
                            is_most((int64_t)copies.blocks.count, count_large(weights));
    return copies;
}

/* Weights that are older than the recording are given away by their copies. */
static void find_older_weights(Inference *inference, const Visit *call) {
    Arena *scratch = arena_new(inference->scratch);
    const IndexVec *standing = &inference->standing;
    SizeCounts candidates = size_counts_copy(scratch, &inference->parameters);
    for (size_t i = 0; i < standing->count; i++) {
        *size_count_of(&candidates, size_of(inference, standing->items[i])) +=
            may_be_older_weight(inference, standing->items[i]);
    }
    Copies copies = match_copies(scratch, inference, call, &candidates);
    for (size_t i = 0; i < standing->count && copies.are_convincing; i++) {
        int64_t size = size_of(inference, standing->items[i]);
        if (may_be_older_weight(inference, standing->items[i]) &&
            size_count(&copies.weights, size) > size_count(&inference->parameters, size)) {
            inference->categories[standing->items[i]] = CATEGORY_PARAMETER;
            ++*size_count_of(&inference->parameters, size);
        }
    }
    arena_free(scratch);
}

static uint64_t making_key(const Inference *inference, uint32_t request) {
    return stack_and_size(request_of(inference, request)->stack, size_of(inference, request));
}

/* Without autocast's cache, every use of a weight makes another copy. */
static void assign_repeated_copies(Arena *scratch, Inference *inference, const Visit *call,
                                   const IndexVec *copies) {
    KeyIds makings = {.arena = scratch};
    for (size_t i = 0; i < copies->count; i++) {
        if (!inference->program->lives[copies->items[i]].is_cached_cast) {
            key_id(&makings, making_key(inference, copies->items[i]));
        }
    }
    for (uint32_t i = call->first_request; i < call->end_request; i++) {
        if (may_be_cast(inference, i) && key_is_known(&makings, making_key(inference, i))) {
            inference->categories[i] = CATEGORY_AUTOCAST_COPY;
        }
    }
}

/* A call that an OOM cut short has too few copies to convince, so it follows those before it. */
static void assign_copies(Inference *inference, const Visit *call, bool *has_autocast) {
    Arena *scratch = arena_new(inference->scratch);
    Copies copies = match_copies(scratch, inference, call, &inference->parameters);
    *has_autocast |= copies.are_convincing;
    if (copies.are_convincing || (call->is_cut && *has_autocast)) {
        for (size_t i = 0; i < copies.blocks.count; i++) {
            inference->categories[copies.blocks.items[i]] = CATEGORY_AUTOCAST_COPY;
        }
        if (inference->program->cues->has_native_frames) {
            assign_repeated_copies(scratch, inference, call, &copies.blocks);
        }
    }
    arena_free(scratch);
}

void infer_casts(Inference *inference) {
    const Program *program = inference->program;
    bool may_find_older = inference->older.count > 0 && program->cues->has_native_frames;
    bool has_autocast = false;
    for (size_t i = 0, calls = 0; i < program->visits.count; i++) {
        const Visit *visit = visit_at(program, i);
        if (visit->phase != PHASE_FORWARD) {
            continue;
        }
        if (may_find_older && calls++ < MOST_PASSES_TRIED) {
            find_older_weights(inference, visit);
        }
        assign_copies(inference, visit, &has_autocast);
    }
}
