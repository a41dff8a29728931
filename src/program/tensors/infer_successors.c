#include "program/tensors/inference.h"
#include "program/timeline/roles.h"

enum { MOST_EVENTS_TO_A_REBINDING = 12 };

/* Whether weights of the same size are freed just after this block is born, as `p.data = new` frees
 * the old ones. `passing` holds the blocks that were the weights for a moment in between. */
static bool replaces_weights(const Inference *inference, const KeyIds *passing,
                             uint32_t successor) {
    const Program *program = inference->program;
    const Request *request = request_at(program->run, successor);
    Moment end = (Moment)min_i64((int64_t)request->born + MOST_EVENTS_TO_A_REBINDING,
                                 program->run->workload.end);
    for (Moment moment = request->born + 1; moment < end; moment++) {
        uint32_t owner = program->recording->owners[moment];
        const Request *other = owner == NO_INDEX ? NULL : request_at(program->run, owner);
        if (other && other->born == moment) {
            break;
        }
        if (other && other->freed == moment && other->size == request->size &&
            (inference->categories[owner] == CATEGORY_PARAMETER || key_is_known(passing, owner))) {
            return true;
        }
    }
    return false;
}

static bool optimizer_frees_older_blocks(const Inference *inference) {
    for (size_t i = 0; i < inference->older.count; i++) {
        if (inference->program->lives[inference->older.items[i]].freed_in == PHASE_OPTIMIZER) {
            return true;
        }
    }
    return false;
}

/* With no weights in sight, an optimizer that rebinds them does so last, after its own state. */
static StackId stack_that_rebinds_weights(const Inference *inference) {
    const Program *program = inference->program;
    if (inference->parameters.counts.count > 0 || !optimizer_frees_older_blocks(inference)) {
        return 0;
    }
    for (size_t i = program->visits.count; i-- > 0;) {
        const Visit *visit = visit_at(program, i);
        bool is_whole_step = visit->phase == PHASE_OPTIMIZER && !visit->is_cut;
        uint32_t last = is_whole_step ? result_of_call(program, visit) : NO_INDEX;
        if (last != NO_INDEX) {
            return request_at(program->run, last)->stack;
        }
    }
    return 0;
}

static void follow_rebindings_in(Inference *inference, const Visit *visit, StackId of_weights,
                                 KeyIds *passing) {
    const Program *program = inference->program;
    for (uint32_t i = visit->first_request; i < visit->end_request; i++) {
        const Request *request = request_at(program->run, i);
        bool lasts = outlives(program, visit, i);
        if (!is_traced(request) || request_has(program, i, CUE_TORCH_OPTIMIZER)) {
            continue;
        }
        if ((lasts && of_weights != 0 && request->stack == of_weights) ||
            replaces_weights(inference, passing, i)) {
            if (lasts) {
                inference->categories[i] = CATEGORY_PARAMETER;
            } else {
                key_id(passing, i);
            }
        }
    }
}

static void follow_rebindings(Inference *inference) {
    StackId of_weights = stack_that_rebinds_weights(inference);
    KeyIds passing = {.arena = inference->scratch};
    for (size_t i = 0; i < inference->program->visits.count; i++) {
        const Visit *visit = visit_at(inference->program, i);
        if (visit->phase == PHASE_OPTIMIZER ||
            (visit->phase == PHASE_OTHER && !visit->is_in_pass)) {
            follow_rebindings_in(inference, visit, of_weights, &passing);
        }
    }
}

static uint64_t freeing_key(const Program *program, const Request *request) {
    return pair_key(freeing_stack(program->recording, request),
                    (uint32_t)(request->size ^ request->size >> 32));
}

/* An older block is like the later ones of its size that the same line frees. Failing any, it is
 * like those of its size that a pass makes. */
static void match_freed_older_blocks(Inference *inference) {
    enum { MOST_REQUESTS_LEARNED_FROM = 200000 };
    const Program *program = inference->program;
    KeyIds ways = {.arena = inference->scratch};
    VEC(uint8_t) of_way = {0};
    SizeCounts of_passes = {.ids = {.arena = inference->scratch}};
    for (size_t i = 0; i < min_size(request_count(program->run), MOST_REQUESTS_LEARNED_FROM); i++) {
        const Request *request = request_at(program->run, i);
        if (is_traced(request) && !is_unknown(inference, i) &&
            inference->categories[i] != CATEGORY_TEMPORARY) {
            if (key_id(&ways, freeing_key(program, request)) == of_way.count) {
                VEC_PUSH(inference->scratch, &of_way, inference->categories[i]);
            }
            *size_count_of(&of_passes, request->size) +=
                inference->categories[i] == CATEGORY_ACTIVATION;
        }
    }
    for (size_t i = 0; i < inference->older.count; i++) {
        uint32_t index = inference->older.items[i];
        const Request *request = request_at(program->run, index);
        if (!is_unknown(inference, index) || freeing_stack(program->recording, request) == 0) {
            continue;
        }
        uint32_t way = key_lookup(&ways, freeing_key(program, request));
        /* A graph holds the weights too, and may be the last to. */
        bool is_graph =
            size_count(&inference->gradients, request->size) == 0 &&
            stack_has(program->cues, freeing_stack(program->recording, request), CUE_GRAPH_DELETED);
        inference->categories[index] =
            way != NO_INDEX                                         ? of_way.items[way]
            : program->lives[index].freed_in == PHASE_OPTIMIZER     ? CATEGORY_OPTIMIZER_STATE
            : is_graph || size_count(&of_passes, request->size) > 0 ? CATEGORY_ACTIVATION
                                                                    : CATEGORY_UNKNOWN;
    }
}

void infer_from_successors(Inference *inference) {
    if (!inference->program->has_stacks) {
        return;
    }
    follow_rebindings(inference);
    if (inference->older.count > 0) {
        match_freed_older_blocks(inference);
    }
}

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
            outlives(program, backward, i) &&
            size_count_take(&awaited, request_at(program->run, i)->size)) {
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
        count += (int64_t)parameters->ids.keys.items[id] >= LARGE_PARAMETER
                     ? parameters->counts.items[id]
                     : 0;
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
        int64_t size = request_at(inference->program->run, i)->size * 2;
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
