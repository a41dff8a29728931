/* Each trained parameter has a gradient of its size, and an optimizer keeps one or two more tensors
 * of that size. So the gradients are a key to the memory that stands throughout. */
#include "program/tensors/inference.h"
#include "program/timeline/roles.h"

enum { MOST_BACKWARD_PASSES_TRIED = 8, MOST_STATES = 2 };

typedef struct {
    Inference *inference;
    const Program *program;
    IndexVec standing; /* made before the first pass and still there at the last; the older first */
    bool has_older_gradients;
} Matching;

static int64_t size_of(const Matching *matching, uint32_t request) {
    return request_at(matching->program->run, request)->size;
}

static bool is_own_gradient(const Inference *inference, uint32_t request) {
    return inference->categories[request] == CATEGORY_GRADIENT &&
           !request_has(inference->program, request, CUE_BUCKET);
}

/* Those that a backward pass made, or that were still there at its end. */
static int64_t count_gradients(const Inference *inference, const Visit *backward,
                               SizeCounts *counts) {
    const Run *run = inference->program->run;
    int64_t bytes = 0;
    for (uint32_t i = 0; i < backward->end_request + inference->older.count; i++) {
        uint32_t index =
            i < backward->end_request ? i : inference->older.items[i - backward->end_request];
        const Request *request = request_at(run, index);
        bool is_there =
            request->born >= backward->moments.first || request->freed > backward->moments.last;
        if (request->older == (i >= backward->end_request) && is_there &&
            is_own_gradient(inference, index)) {
            ++*size_count_of(counts, request->size);
            bytes += request->size;
        }
    }
    return bytes;
}

static void find_gradient_sizes(Matching *matching) {
    Inference *inference = matching->inference;
    int64_t most = 0;
    int tried = 0;
    for (size_t i = 0; i < matching->program->visits.count && tried < MOST_BACKWARD_PASSES_TRIED;
         i++) {
        const Visit *visit = visit_at(matching->program, i);
        if (visit->phase == PHASE_BACKWARD) {
            SizeCounts counts = {.ids = {.arena = inference->scratch}};
            int64_t bytes = count_gradients(inference, visit, &counts);
            inference->gradients = bytes > most ? counts : inference->gradients;
            most = max_i64(most, bytes);
            tried++;
        }
    }
    /* The gradients of the step before the recording may be all that there is to go by. */
    SizeCounts older = {.ids = {.arena = inference->scratch}};
    Visit start = {{START, START}};
    inference->gradients =
        count_gradients(inference, &start, &older) > most ? older : inference->gradients;
}

static void find_standing_blocks(Matching *matching) {
    const Program *program = matching->program;
    Inference *inference = matching->inference;
    bool has_passes = program->passes.count > 0;
    Moment last = has_passes ? pass_moments(program, &VEC_LAST(&program->passes)).first : START;
    uint32_t end = has_passes ? pass_requests(program, program->passes.items).first
                              : (uint32_t)request_count(program->run);
    for (uint32_t i = 0; i < inference->older.count + end; i++) {
        bool is_older = i < inference->older.count;
        uint32_t index =
            is_older ? inference->older.items[i] : i - (uint32_t)inference->older.count;
        const Request *request = request_at(program->run, index);
        bool is_replaced = program->lives[index].freed_in == PHASE_OPTIMIZER && !is_older;
        if (request->older == is_older && !request->is_amount &&
            (request->freed > last || is_replaced) &&
            (!has_passes || request->freed > pass_moments(program, program->passes.items).last)) {
            VEC_PUSH(inference->scratch, &matching->standing, index);
        }
    }
}

/* None if the trace itself shows the state being made. */
static int count_states(const Matching *matching) {
    const Program *program = matching->program;
    int states = MOST_STATES;
    for (size_t i = 0; i < program->visits.count; i++) {
        const Visit *visit = visit_at(program, i);
        for (uint32_t request = visit->first_request;
             visit->phase == PHASE_OPTIMIZER && request < visit->end_request; request++) {
            if (matching->inference->categories[request] == CATEGORY_OPTIMIZER_STATE &&
                request_has(program, request, CUE_TORCH_OPTIMIZER)) {
                return 0;
            }
            states = request_has(program, request, CUE_ONE_STATE) ? 1 : states;
        }
        if (visit->phase == PHASE_OPTIMIZER && i > program->visits.count / 2) {
            break;
        }
    }
    return states;
}

/* Gradients that are zeroed in place are never made again. But each backward pass makes a block of
 * each one's size to add to it, and those sizes that no forward pass has give the proportion. */
static void guess_gradient_sizes(Matching *matching, const Pass *pass) {
    Arena *scratch = matching->inference->scratch;
    SizeCounts standing = {.ids = {.arena = scratch}};
    SizeCounts forward = standing;
    SizeCounts backward = standing;
    for (size_t i = 0; i < matching->standing.count; i++) {
        ++*size_count_of(&standing, size_of(matching, matching->standing.items[i]));
    }
    const Visit *visit = visit_at(matching->program, pass->backward);
    for (uint32_t i = pass_requests(matching->program, pass).first; i < visit->end_request; i++) {
        *size_count_of(i < visit->first_request ? &forward : &backward, size_of(matching, i)) +=
            is_traced(request_at(matching->program->run, i));
    }
    int64_t votes[MOST_STATES + 3] = {0};
    int64_t copies = 0;
    for (size_t id = 0; id < standing.counts.count; id++) {
        int64_t size = (int64_t)standing.ids.keys.items[id];
        int64_t made = size_count(&forward, size) == 0 ? size_count(&backward, size) : 0;
        int64_t ratio = made > 0 && standing.counts.items[id] % made == 0
                            ? standing.counts.items[id] / made
                            : 0;
        if (ratio >= 2 && ratio < (int64_t)COUNT_OF(votes)) {
            votes[ratio] += size * made;
            copies = votes[ratio] > votes[copies] ? ratio : copies;
        }
    }
    for (size_t id = 0; id < standing.counts.count && copies > 0; id++) {
        int64_t size = (int64_t)standing.ids.keys.items[id];
        if (size_count(&backward, size) > 0) {
            *size_count_of(&matching->inference->gradients, size) =
                standing.counts.items[id] / copies;
        }
    }
    matching->has_older_gradients = copies > 0;
}

static int64_t bytes_of(const SizeCounts *counts) {
    int64_t bytes = 0;
    for (size_t id = 0; id < counts->counts.count; id++) {
        bytes += (int64_t)counts->ids.keys.items[id] * counts->counts.items[id];
    }
    return bytes;
}

/* Whether this many sets of such blocks stand, or nearly so. */
static bool has_copies(const Matching *matching, const SizeCounts *sizes, int copies) {
    SizeCounts wanted = size_counts_copy(matching->inference->scratch, sizes);
    for (size_t id = 0; id < wanted.counts.count; id++) {
        wanted.counts.items[id] *= copies;
    }
    for (size_t i = 0; i < matching->standing.count; i++) {
        size_count_take(&wanted, size_of(matching, matching->standing.items[i]));
    }
    return bytes_of(&wanted) * 10 < bytes_of(sizes);
}

/* Gradients may lie in buckets or shards of other sizes. But most of PyTorch's optimizers make one
 * temporary for each parameter, and those serve as the key instead. */
static void take_sizes_from_optimizer(Matching *matching, int states) {
    const Program *program = matching->program;
    Inference *inference = matching->inference;
    size_t index = 0;
    while (index < program->visits.count && visit_at(program, index)->phase != PHASE_OPTIMIZER) {
        index++;
    }
    if (index == program->visits.count || states == 0 ||
        has_copies(matching, &inference->gradients, 1 + states)) {
        return;
    }
    SizeCounts sizes = {.ids = {.arena = inference->scratch}};
    const Visit *visit = visit_at(program, index);
    for (uint32_t i = visit->first_request; i < visit->end_request; i++) {
        *size_count_of(&sizes, size_of(matching, i)) +=
            inference->categories[i] == CATEGORY_TEMPORARY &&
            request_has(program, i, CUE_TORCH_OPTIMIZER);
    }
    if (has_copies(matching, &sizes, 1 + states)) {
        matching->has_older_gradients =
            inference->gradients.counts.count == 0 && has_copies(matching, &sizes, 2 + states);
        inference->gradients = sizes;
    }
}

static bool may_be(const Matching *matching, uint32_t request, Category category) {
    const Program *program = matching->program;
    if (request_at(program->run, request)->stack == 0) {
        return true;
    }
    if (category == CATEGORY_OPTIMIZER_STATE) {
        return request_has(program, request, CUE_CONSTRUCTOR | CUE_LOAD);
    }
    return category == CATEGORY_PARAMETER;
}

/* Gives a category to one block for each gradient, `copies` times over, less those that have it. */
static void assign_copies(Matching *matching, Category category, int copies) {
    Inference *inference = matching->inference;
    SizeCounts wanted = {.ids = {.arena = inference->scratch}};
    for (size_t id = 0; id < inference->gradients.counts.count; id++) {
        *size_count_of(&wanted, (int64_t)inference->gradients.ids.keys.items[id]) =
            inference->gradients.counts.items[id] * copies;
    }
    for (size_t i = 0; i < matching->standing.count; i++) {
        if (inference->categories[matching->standing.items[i]] == category) {
            size_count_take(&wanted, size_of(matching, matching->standing.items[i]));
        }
    }
    for (size_t i = 0; i < matching->standing.count; i++) {
        uint32_t request = matching->standing.items[i];
        if (is_unknown(inference, request) && may_be(matching, request, category) &&
            size_count_take(&wanted, size_of(matching, request))) {
            inference->categories[request] = (uint8_t)category;
        }
    }
}

/* A line that made some of the parameters makes no state: this may be a second, frozen model. */
static void extend_parameter_lines(Matching *matching) {
    Inference *inference = matching->inference;
    const Program *program = matching->program;
    const Symbols *symbols = &program->recording->snapshot->symbols;
    KeyIds lines = {.arena = inference->scratch};
    for (int sweep = 0; sweep < 2; sweep++) {
        for (size_t i = 0; i < matching->standing.count; i++) {
            uint32_t request = matching->standing.items[i];
            if (!request_has(program, request, CUE_CONSTRUCTOR)) {
                continue;
            }
            FrameId frame =
                program->cues->of_stack[request_at(program->run, request)->stack].constructor;
            uint64_t line =
                pair_key(frame_of(symbols, frame)->file, frame_of(symbols, frame)->line);
            if (inference->categories[request] == CATEGORY_PARAMETER) {
                key_id(&lines, line);
            } else if (is_unknown(inference, request) && key_is_known(&lines, line)) {
                inference->categories[request] = CATEGORY_PARAMETER;
            }
        }
    }
}

typedef struct {
    int64_t bytes;
    int64_t repeated_bytes; /* in large sizes that several blocks have */
    int repeated_sizes;
} Leftovers;

static Leftovers measure_older_leftovers(const Matching *matching) {
    SizeCounts counts = {.ids = {.arena = matching->inference->scratch}};
    for (size_t i = 0; i < matching->standing.count; i++) {
        uint32_t request = matching->standing.items[i];
        if (is_unknown(matching->inference, request) &&
            request_at(matching->program->run, request)->stack == 0) {
            ++*size_count_of(&counts, size_of(matching, request));
        }
    }
    Leftovers leftovers = {0};
    for (size_t id = 0; id < counts.counts.count; id++) {
        int64_t bytes = (int64_t)counts.ids.keys.items[id] * counts.counts.items[id];
        leftovers.bytes += bytes;
        if (counts.counts.items[id] > 1 && (int64_t)counts.ids.keys.items[id] >= LARGE_PARAMETER) {
            leftovers.repeated_bytes += bytes;
            leftovers.repeated_sizes++;
        }
    }
    return leftovers;
}

/* DDP's buckets add up to the gradients in other sizes. Frozen weights come in several repeated
 * sizes, and a data set in one. Where nothing is trained, older blocks could as well be anything.
 */
static Category category_of_older_leftovers(const Matching *matching) {
    int64_t gradients = bytes_of(&matching->inference->gradients);
    Leftovers leftovers = measure_older_leftovers(matching);
    if (gradients == 0) {
        return CATEGORY_UNKNOWN;
    }
    bool is_as_gradients =
        leftovers.bytes >= gradients && leftovers.bytes - gradients <= gradients / 50;
    if (is_as_gradients && matching->program->cues->shows_ddp) {
        return CATEGORY_GRADIENT;
    }
    return leftovers.repeated_sizes > 1 && leftovers.repeated_bytes * 2 > leftovers.bytes &&
                   leftovers.bytes * 2 > gradients
               ? CATEGORY_PARAMETER
               : CATEGORY_UNKNOWN;
}

/* Unknown blocks are state only if they match nearly all of the gradients. */
static void assign_set_of_states(Matching *matching, const IndexVec *blocks) {
    Inference *inference = matching->inference;
    SizeCounts wanted = size_counts_copy(inference->scratch, &inference->gradients);
    IndexVec found = {0};
    for (size_t i = 0; i < blocks->count; i++) {
        if (is_unknown(inference, blocks->items[i]) &&
            size_count_take(&wanted, size_of(matching, blocks->items[i]))) {
            VEC_PUSH(inference->scratch, &found, blocks->items[i]);
        }
    }
    bool is_whole = found.count > 1 && bytes_of(&wanted) * 10 < bytes_of(&inference->gradients);
    for (size_t i = 0; i < found.count && is_whole; i++) {
        inference->categories[found.items[i]] = CATEGORY_OPTIMIZER_STATE;
    }
}

/* An update that is written by hand makes its state anywhere, up to the end of its first step. */
static void assign_state_made_by_hand(Matching *matching) {
    const Program *program = matching->program;
    const Loop *loop = program->main_loop;
    if (program->cues->shows_optimizer || !loop || loop->kind != LOOP_TRAINING) {
        return;
    }
    const Visit *last = visit_at(
        program, visit_of_moment(program, loop->rounds.items[loop->rounds.count > 1].last));
    IndexVec lasting = {0};
    for (uint32_t i = 0; i < last->end_request; i++) {
        const Request *request = request_at(program->run, i);
        if (is_traced(request) && request->freed > VEC_LAST(&loop->rounds).first &&
            (request->born < VEC_LAST(&loop->rounds).first) && is_unknown(matching->inference, i)) {
            VEC_PUSH(matching->inference->scratch, &lasting, i);
        }
    }
    for (int i = 0; i < MOST_STATES; i++) {
        assign_set_of_states(matching, &lasting);
    }
}

/* Beside cuBLAS's workspace, a lone block of the size of cuBLASLt's is no weight. */
static void assign_older_workspace(Matching *matching) {
    Inference *inference = matching->inference;
    bool has_cublas = false;
    size_t count = 0;
    uint32_t found = NO_INDEX;
    for (size_t i = 0; i < inference->older.count; i++) {
        uint32_t request = inference->older.items[i];
        has_cublas |= inference->categories[request] == CATEGORY_WORKSPACE;
        if (is_unknown(inference, request) && size_of(matching, request) == CUBLASLT_WORKSPACE &&
            request_at(matching->program->run, request)->freed == NEVER) {
            found = request;
            count++;
        }
    }
    if (has_cublas && count == 1) {
        inference->categories[found] = CATEGORY_WORKSPACE;
    }
}

static void assign_leftovers(Matching *matching) {
    Inference *inference = matching->inference;
    const Program *program = matching->program;
    Category of_older = category_of_older_leftovers(matching);
    bool has_parameters = false;
    for (size_t i = 0; i < matching->standing.count; i++) {
        uint32_t request = matching->standing.items[i];
        has_parameters |= inference->categories[request] == CATEGORY_PARAMETER ||
                          request_at(program->run, request)->older;
    }
    for (size_t i = 0; i < matching->standing.count; i++) {
        uint32_t request = matching->standing.items[i];
        if (!is_unknown(inference, request)) {
            continue;
        }
        if (request_at(program->run, request)->stack == 0) {
            inference->categories[request] = (uint8_t)of_older;
        } else if (request_has(program, request, CUE_MODEL_FILE) ||
                   (request_has(program, request, CUE_LOAD) && !has_parameters &&
                    program->passes.count > 0)) {
            inference->categories[request] = CATEGORY_PARAMETER;
        }
    }
}

void infer_standing_memory(Inference *inference) {
    const Program *program = inference->program;
    Matching matching = {inference, program};
    find_gradient_sizes(&matching);
    find_standing_blocks(&matching);
    int states = count_states(&matching);
    take_sizes_from_optimizer(&matching, states);
    for (size_t i = 0; i < program->passes.count && inference->gradients.counts.count == 0; i++) {
        if (program->passes.items[i].backward != NO_INDEX) {
            guess_gradient_sizes(&matching, &program->passes.items[i]);
            break;
        }
    }
    assign_copies(&matching, CATEGORY_PARAMETER, 1);
    assign_copies(&matching, CATEGORY_GRADIENT, matching.has_older_gradients);
    extend_parameter_lines(&matching);
    assign_copies(&matching, CATEGORY_OPTIMIZER_STATE, states);
    assign_older_workspace(&matching);
    assign_leftovers(&matching);
    assign_state_made_by_hand(&matching);
    infer_older_weights(inference, &matching.standing);
    for (size_t i = 0; i < matching.standing.count; i++) {
        if (inference->categories[matching.standing.items[i]] == CATEGORY_PARAMETER) {
            ++*size_count_of(&inference->parameters,
                             size_of(&matching, matching.standing.items[i]));
        }
    }
}
