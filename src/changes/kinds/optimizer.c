/* Plain SGD keeps no state, and an 8-bit optimizer two bytes for each weight. Both work in place.
 */
#include "changes/kinds/editors.h"
#include "program/timeline/size_counts.h"

/* Two bytes, and for each of them a float32 scale that 256 weights share. */
#define BYTES_FOR_A_WEIGHT (2 * (1 + 4.0 / 256))

/* Adam makes its state in pairs, so an odd number of tensors of one size rules it out. */
static int states_for_a_weight(const Editor *editor) {
    SizeCounts states = {.ids = {.arena = editor->scratch}};
    SizeCounts weights = states;
    for (uint32_t i = 0; i < request_count(editor->run); i++) {
        Category category = editor->categories[i];
        if (category == CATEGORY_OPTIMIZER_STATE || category == CATEGORY_PARAMETER) {
            ++*size_count_of(category == CATEGORY_PARAMETER ? &weights : &states,
                             request_at(editor->run, i)->size);
        }
    }
    for (size_t id = 0; id < states.counts.count; id++) {
        bool is_weights = size_count(&weights, size_at(&states, id)) > 0;
        if (size_at(&states, id) >= LARGE_PARAMETER && is_weights &&
            states.counts.items[id] % 2 == 1) {
            return 1;
        }
    }
    return 2;
}

/* The new state is a block of its own, since its size does not depend on the weights' precision. */
static void add_8bit_state(Editor *editor, uint32_t state, int states) {
    const Request *request = request_at(editor->run, state);
    int element_size = editor->account->tensors.items[state].element_size;
    double weights =
        (double)request->size / (element_size != 0 ? element_size : (int)sizeof(float));
    int64_t size = (int64_t)(weights * BYTES_FOR_A_WEIGHT / states);
    edit_add(editor->edit, (Addition){state, request->born, request->freed,
                                      .size = min_i64(size, request->size)});
}

void replace_optimizer(Editor *editor) {
    editor->clues.has_no_line = true;
    bool keeps_state = editor->value != OPTIMIZER_SGD;
    int states = states_for_a_weight(editor);
    for (uint32_t i = 0; i < request_count(editor->run); i++) {
        bool is_state = editor->categories[i] == CATEGORY_OPTIMIZER_STATE;
        if (is_state || is_optimizer_temporary(editor, i)) {
            edit_scale(editor->edit, i, 0);
        }
        if (is_state && keeps_state) {
            add_8bit_state(editor, i, states);
        }
    }
    for (uint32_t i = tensor_of_failure(editor->run, 0); i < editor->account->tensors.count; i++) {
        StackId stack = stack_of_tensor(editor->run, i);
        bool is_state = keeps_state && stack_has(editor->program->cues, stack, CUE_STATE);
        if (stack_has(editor->program->cues, stack, CUE_OPTIMIZER)) {
            edit_scale(editor->edit, i, is_state ? BYTES_FOR_A_WEIGHT / states / sizeof(float) : 0);
        }
    }
}
