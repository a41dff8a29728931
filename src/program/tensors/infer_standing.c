/* Each trained parameter has a gradient of its size, and an optimizer keeps one or two more tensors
 * of that size. So the gradients are a key to the memory that stands throughout. */
#include "program/tensors/inference.h"

/* Weights that an optimizer replaces with new blocks count as standing too. */
static void add_if_standing(Inference *inference, uint32_t index) {
    const Program *program = inference->program;
    const Request *request = request_of(inference, index);
    bool has_passes = program->passes.count > 0;
    Moment first_end = has_passes ? pass_moments(program, program->passes.items).last : START - 1;
    Moment last = has_passes ? pass_moments(program, &VEC_LAST(&program->passes)).first : START;
    bool is_replaced = program->lives[index].freed_in == PHASE_OPTIMIZER && !request->older;
    if (!request->is_amount && request->freed > first_end &&
        (request->freed > last || is_replaced)) {
        VEC_PUSH(inference->scratch, &inference->standing, index);
    }
}

static void find_standing_blocks(Inference *inference) {
    const Program *program = inference->program;
    uint32_t count = (uint32_t)request_count(program->run);
    RequestRange first_pass = program->passes.count > 0
                                  ? pass_requests(program, program->passes.items)
                                  : (RequestRange){count, count};
    for (size_t i = 0; i < inference->older.count; i++) {
        add_if_standing(inference, inference->older.items[i]);
    }
    for (uint32_t i = 0; i < first_pass.end; i++) {
        if (!request_of(inference, i)->older &&
            (i < first_pass.first || has_no_origin(program, i))) {
            add_if_standing(inference, i);
        }
    }
}

/* No state stands from before the first pass if the trace shows the optimizer making it. */
static int count_standing_states(const Inference *inference) {
    const Program *program = inference->program;
    int states = MOST_STATES;
    for (size_t i = 0; i < program->visits.count; i++) {
        const Visit *visit = visit_at(program, i);
        for (uint32_t request = visit->first_request;
             visit->phase == PHASE_OPTIMIZER && request < visit->end_request; request++) {
            if (inference->categories[request] == CATEGORY_OPTIMIZER_STATE &&
                request_has(program, request, CUE_TORCH_OPTIMIZER | CUE_STATE)) {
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

static bool stack_allows(const Inference *inference, uint32_t request, Category category) {
    StackId stack = request_of(inference, request)->stack;
    const StackCues *cues = &inference->program->cues->of_stack[stack];
    bool may_be_state =
        (cues->cues & CUE_LOAD) || ((cues->cues & CUE_CONSTRUCTOR) && !cues->is_clone);
    return stack == 0 || category == CATEGORY_PARAMETER ||
           (category == CATEGORY_OPTIMIZER_STATE && may_be_state);
}

static SizeCounts sets_of_gradients(const Inference *inference, int sets) {
    return size_counts_times(inference->scratch, &inference->gradients, sets);
}

static bool mostly_stand_as_state(const Inference *inference, const SizeCounts *sizes) {
    SizeCounts lacking = size_counts_copy(inference->scratch, sizes);
    for (size_t i = 0; i < inference->standing.count; i++) {
        uint32_t request = inference->standing.items[i];
        if (is_unknown(inference, request) ||
            inference->categories[request] == CATEGORY_OPTIMIZER_STATE) {
            size_count_take(&lacking, size_of(inference, request));
        }
    }
    return is_most(size_counts_bytes(sizes) - size_counts_bytes(&lacking),
                   size_counts_bytes(sizes));
}

/* State may have another precision than its weights: a byte for each number, as bitsandbytes keeps
 * it, or four beside weights of two. One such set could be a frozen model, but two are Adam's. */
static SizeCounts sizes_of_state(const Inference *inference, int states) {
    static const double ratios[] = {1, 0.25, 0.5, 2};
    const SizeCounts *gradients = &inference->gradients;
    for (size_t i = 0; i < COUNT_OF(ratios) && states == MOST_STATES; i++) {
        SizeCounts sizes = {.ids = {.arena = inference->scratch}};
        for (size_t id = 0; id < gradients->counts.count; id++) {
            *size_count_of(&sizes, (int64_t)((double)size_at(gradients, id) * ratios[i])) +=
                gradients->counts.items[id] * states;
        }
        if (mostly_stand_as_state(inference, &sizes)) {
            return sizes;
        }
    }
    return sets_of_gradients(inference, states);
}

/* Gives a category to standing blocks of the sizes that it lacks, less those that have it already.
 */
static void assign_sizes(Inference *inference, Category category, SizeCounts lacking) {
    for (size_t i = 0; i < inference->standing.count; i++) {
        if (inference->categories[inference->standing.items[i]] == category) {
            size_count_take(&lacking, size_of(inference, inference->standing.items[i]));
        }
    }
    for (size_t i = 0; i < inference->standing.count; i++) {
        uint32_t request = inference->standing.items[i];
        if (is_unknown(inference, request) && stack_allows(inference, request, category) &&
            size_count_take(&lacking, size_of(inference, request))) {
            inference->categories[request] = (uint8_t)category;
        }
    }
}

/* A constructor's line that made some of the parameters makes only parameters. Its other blocks may
 * be a second, frozen model. The first sweep finds the lines, and the second all of their blocks.
 */
static void extend_parameter_lines(Inference *inference) {
    const Program *program = inference->program;
    KeyIds lines = {.arena = inference->scratch};
    for (int sweep = 0; sweep < 2; sweep++) {
        for (size_t i = 0; i < inference->standing.count; i++) {
            uint32_t request = inference->standing.items[i];
            if (!request_has(program, request, CUE_CONSTRUCTOR)) {
                continue;
            }
            FrameId id = program->cues->of_stack[request_of(inference, request)->stack].constructor;
            const Frame *frame = frame_of(&program->recording->snapshot->symbols, id);
            uint64_t line = pair_key(frame->file, frame->line);
            if (inference->categories[request] == CATEGORY_PARAMETER) {
                key_id(&lines, line);
            } else if (is_unknown(inference, request) && key_is_known(&lines, line)) {
                inference->categories[request] = CATEGORY_PARAMETER;
            }
        }
    }
}

void infer_standing_memory(Inference *inference) {
    find_standing_blocks(inference);
    int states = count_standing_states(inference);
    infer_gradient_sizes(inference, states);
    assign_sizes(inference, CATEGORY_PARAMETER, sets_of_gradients(inference, 1));
    assign_sizes(inference, CATEGORY_GRADIENT,
                 sets_of_gradients(inference, inference->has_standing_gradients));
    extend_parameter_lines(inference);
    assign_sizes(inference, CATEGORY_OPTIMIZER_STATE, sizes_of_state(inference, states));
    infer_leftovers(inference);
    count_parameters(inference);
}

void count_parameters(Inference *inference) {
    inference->parameters = (SizeCounts){.ids = {.arena = inference->scratch}};
    for (size_t i = 0; i < inference->standing.count; i++) {
        uint32_t request = inference->standing.items[i];
        if (inference->categories[request] == CATEGORY_PARAMETER) {
            ++*size_count_of(&inference->parameters, size_of(inference, request));
        }
    }
}
