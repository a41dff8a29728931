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

void scale_evaluation_batch(Editor *editor) {
    editor->clues.has_no_line = true;
    scale_all(editor, SCALES_WITH_EVAL_BATCH, editor->value);
}
