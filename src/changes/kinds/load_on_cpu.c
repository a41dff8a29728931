#include "changes/kinds/editors.h"

/* What the model or the optimizer took over as it was has to come to the device anyway. */
void load_on_cpu(Editor *editor) {
    const Program *program = editor->program;
    bool has_weights = false;
    for (uint32_t i = 0; i < request_count(editor->run) && !has_weights; i++) {
        has_weights =
            editor->categories[i] == CATEGORY_PARAMETER && !request_has(program, i, CUE_LOAD);
    }
    if (!has_weights || !program->cues->shows_load) {
        return;
    }
    for (uint32_t i = 0; i < editor->account->tensors.count; i++) {
        bool is_copy = editor->categories[i] == CATEGORY_UNKNOWN ||
                       editor->categories[i] == CATEGORY_TEMPORARY;
        if (is_copy && stack_has(program->cues, stack_of_tensor(editor->run, i), CUE_LOAD)) {
            edit_scale(editor->edit, i, 0);
        }
    }
}
