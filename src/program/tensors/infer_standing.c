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
    size_t end = program->passes.count > 0 ? pass_requests(program, program->passes.items).first
                                           : request_count(program->run);
    for (size_t i = 0; i < inference->older.count; i++) {
        add_if_standing(inference, inference->older.items[i]);
    }
    for (uint32_t i = 0; i < end; i++) {
        if (!request_of(inference, i)->older) {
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

static bool stack_allows(const Inference *inference, uint32_t request, Category category) {
    return request_of(inference, request)->stack == 0 || category == CATEGORY_PARAMETER ||
           (category == CATEGORY_OPTIMIZER_STATE &&
            request_has(inference->program, request, CUE_CONSTRUCTOR | CUE_LOAD));
}

/* Gives a category to `sets` blocks for each gradient, counting those that have it already. */
static void assign_sets(Inference *inference, Category category, int sets) {
    SizeCounts lacking = size_counts_times(inference->scratch, &inference->gradients, sets);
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
    assign_sets(inference, CATEGORY_PARAMETER, 1);
    assign_sets(inference, CATEGORY_GRADIENT, inference->has_standing_gradients);
    extend_parameter_lines(inference);
    assign_sets(inference, CATEGORY_OPTIMIZER_STATE, states);
    infer_leftovers(inference);
    for (size_t i = 0; i < inference->standing.count; i++) {
        uint32_t request = inference->standing.items[i];
        if (inference->categories[request] == CATEGORY_PARAMETER) {
            ++*size_count_of(&inference->parameters, size_of(inference, request));
        }
    }
}
