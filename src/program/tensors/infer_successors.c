/* Tells what a block is from the one that it replaces, or from those that end as it does. */
#include "program/tensors/inference.h"

static bool is_same_or_cast(int64_t size, int64_t other) {
    return size == other || size == other * 2 || size * 2 == other;
}

/* Whether weights of the same size, or of the same in another precision, are freed just after this
 * block is born, as `p.data = new` frees the old ones. `passing` holds the blocks that were the
 * weights for a moment in between. */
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
        if (other && other->freed == moment && is_same_or_cast(other->size, request->size) &&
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

/* An optimizer that rebinds the weights makes them last, after its own state. Returns that stack
 * if no weights are known by other means, and otherwise 0. */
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

void infer_rebindings(Inference *inference) {
    StackId of_weights = stack_that_rebinds_weights(inference);
    KeyIds passing = {.arena = inference->scratch};
    for (size_t i = 0; i < inference->program->visits.count; i++) {
        const Visit *visit = visit_at(inference->program, i);
        if (visit->phase == PHASE_OPTIMIZER ||
            (visit->phase == PHASE_OTHER && !visit->is_in_pass)) {
            follow_rebindings_in(inference, visit, of_weights, &passing);
        }
    }
    count_parameters(inference);
}

static uint64_t freeing_key(const Program *program, const Request *request) {
    return stack_and_size(freeing_stack(program->recording, request), request->size);
}

/* An older block is like the later ones of its size that the same line frees. Failing any, it is
 * like those of its size that a pass makes. */
void infer_from_endings(Inference *inference) {
    const Program *program = inference->program;
    if (!program->has_stacks || inference->older.count == 0) {
        return;
    }
    KeyIds endings = {.arena = inference->scratch};
    VEC(uint8_t) of_ending = {0};
    SizeCounts of_passes = {.ids = {.arena = inference->scratch}};
    for (size_t i = 0; i < min_size(request_count(program->run), MOST_REQUESTS_LEARNED_FROM); i++) {
        const Request *request = request_at(program->run, i);
        if (is_traced(request) && !is_unknown(inference, i) &&
            inference->categories[i] != CATEGORY_TEMPORARY) {
            if (key_id(&endings, freeing_key(program, request)) == of_ending.count) {
                VEC_PUSH(inference->scratch, &of_ending, inference->categories[i]);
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
        uint32_t ending = key_lookup(&endings, freeing_key(program, request));
        /* A graph holds the weights too, and may be the one to free them, so their sizes are
         * spared. */
        bool is_graph =
            size_count(&inference->gradients, request->size) == 0 &&
            stack_has(program->cues, freeing_stack(program->recording, request), CUE_GRAPH_DELETED);
        inference->categories[index] =
            ending != NO_INDEX                                      ? of_ending.items[ending]
            : program->lives[index].freed_in == PHASE_OPTIMIZER     ? CATEGORY_OPTIMIZER_STATE
            : is_graph || size_count(&of_passes, request->size) > 0 ? CATEGORY_ACTIVATION
                                                                    : CATEGORY_UNKNOWN;
    }
}
