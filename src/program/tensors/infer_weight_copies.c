/* Copies of the weights that a program keeps beside them, such as their moving average. */
#include "program/tensors/inference.h"

/* State that is made by hand has the weights' sizes too. An operator tells the two apart, and so
 * does an optimizer that shows that the state is not made by hand. */
static bool may_be_copy(const Inference *inference, uint32_t request) {
    const Cues *cues = inference->program->cues;
    const Request *block = request_of(inference, request);
    return is_traced(block) && block->stack != 0 && is_unknown(inference, request) &&
           (cues->has_native_frames ? cues->of_stack[block->stack].is_clone
                                    : cues->shows_optimizer);
}

/* The line must have made next to nothing but one block for each of several weights. */
static void assign_copies_made_in(Inference *inference, const Visit *visit) {
    Arena *scratch = arena_new(inference->scratch);
    SizeCounts made = {.ids = {.arena = scratch}};
    for (uint32_t i = visit->first_request; i < visit->end_request; i++) {
        if (may_be_copy(inference, i)) {
            ++*size_count_of(&made, size_of(inference, i));
        }
    }
    SizeCounts unmatched = {.ids = {.arena = scratch}};
    for (size_t id = 0; id < made.counts.count; id++) {
        int64_t weights = size_count(&inference->parameters, size_at(&made, id));
        *size_count_of(&unmatched, size_at(&made, id)) =
            max_i64(made.counts.items[id] - weights, 0);
    }
    if (made.counts.count >= FEWEST_SIZES_OF_A_MODEL && is_nearly_whole(&unmatched, &made)) {
        for (uint32_t i = visit->first_request; i < visit->end_request; i++) {
            if (may_be_copy(inference, i)) {
                inference->categories[i] = CATEGORY_PARAMETER;
            }
        }
    }
    arena_free(scratch);
}

/* After a backward pass, blocks of the same sizes could as well be copies of the gradients. */
void infer_weight_copies(Inference *inference) {
    const Program *program = inference->program;
    for (size_t i = 0; i < program->visits.count && visit_at(program, i)->phase != PHASE_BACKWARD;
         i++) {
        const Visit *visit = visit_at(program, i);
        if (!visit->is_in_pass && visit->end_request - visit->first_request > 1) {
            assign_copies_made_in(inference, visit);
        }
    }
}
