/* Each pass stands for the last of its micro-batches, which needs most: the gradients of the
 * earlier ones are there from its start. */
#include "changes/kinds/editors.h"

/* The gradient is there before the pass, and what the backward pass makes is added to it. */
static void hold_gradients(Editor *editor, const Pass *pass) {
    const Visit *backward = visit_at(editor->program, pass->backward);
    Moment start = pass_moments(editor->program, pass).first;
    for (uint32_t i = backward->first_request; i < backward->end_request; i++) {
        const Request *request = request_at(editor->run, i);
        if (editor->categories[i] == CATEGORY_GRADIENT && is_traced(request)) {
            edit_remake(editor->edit, i, start, request->born + 1);
        }
    }
}

void split_batch(Editor *editor) {
    const Program *program = editor->program;
    editor->clues.has_no_line = true;
    if (editor->value <= 1) {
        return;
    }
    scale_all(editor, SCALES_WITH_BATCH, 1 / editor->value);
    for (size_t i = 0; i < program->passes.count; i++) {
        if (program->passes.items[i].backward != NO_INDEX) {
            hold_gradients(editor, &program->passes.items[i]);
        }
    }
}
