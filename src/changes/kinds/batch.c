#include "changes/kinds/editors.h"

/* With no model and no optimizer, nothing shows that there is a batch. */
static bool has_model(const Program *program) {
    for (size_t i = 0; i < program->visits.count && program->passes.count > 0; i++) {
        Phase phase = visit_at(program, i)->phase;
        if (phase == PHASE_FORWARD || phase == PHASE_OPTIMIZER) {
            return true;
        }
    }
    return program->passes.count > 1;
}

void scale_batch(Editor *editor) {
    editor->clues.has_no_line = true;
    if (has_model(editor->program)) {
        editor->edit->factors[SCALES_WITH_BATCH] *= editor->value;
        editor->edit->factors[SCALES_WITH_EVAL_BATCH] *= editor->value;
    }
}

/* An evaluation gathers as much from small batches as from large ones, since there are more. */
static void keep_gathered_sizes(Editor *editor) {
    const Growths *growths = editor->account->growths;
    KeyIds growing_stacks = {.arena = editor->scratch};
    for (size_t i = 0; i < growths->kept.count; i++) {
        KeptBlock kept = growths->kept.items[i];
        if (kept.first_size != 0) {
            key_id(&growing_stacks, request_at(editor->run, kept.request)->stack);
        } else if (scales_with(editor->account, kept.request, SCALES_WITH_EVAL_BATCH)) {
            edit_scale(editor->edit, kept.request, 1 / editor->value);
        }
    }
    for (uint32_t i = 0; i < editor->account->tensors.count && growing_stacks.keys.count > 0; i++) {
        if (scales_with(editor->account, i, SCALES_WITH_EVAL_BATCH) &&
            key_is_known(&growing_stacks, stack_of_tensor(editor->run, i))) {
            edit_scale(editor->edit, i, 1 / editor->value);
        }
    }
}

void scale_evaluation_batch(Editor *editor) {
    editor->clues.has_no_line = true;
    scale_all(editor, SCALES_WITH_EVAL_BATCH, editor->value);
    keep_gathered_sizes(editor);
}
