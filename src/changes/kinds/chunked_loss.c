/* The output layer and the loss run on a part of the tokens at a time, and are recomputed. The
 * recorded logits then stand for those of one part. */
#include "changes/kinds/editors.h"

/* The contract's figure: more parts save little more, and each costs a kernel launch. */
enum { CHUNKS = 8 };

/* The output layer makes its weight's gradient among a bias's and its input's. */
enum { REQUESTS_OF_OUTPUT_LAYER = 3 };

/* The parts' gradients of the output layer add up, so their sum lies beside each of them. */
static void hold_sum_of_gradients(Editor *editor, const Visit *backward) {
    uint32_t first = NO_INDEX;
    for (uint32_t i = backward->first_request; i < backward->end_request; i++) {
        first = has_role(editor->account, i, TENSOR_LOGITS) ? i + 1 : first;
    }
    for (uint32_t i = first; i < backward->end_request && i - first < REQUESTS_OF_OUTPUT_LAYER;
         i++) {
        const Request *request = request_at(editor->run, i);
        if (scales_with(editor->account, i, SCALES_WITH_WEIGHTS) &&
            request->size >= LARGE_PARAMETER) {
            edit_remake(editor->edit, i, backward->moments.first, request->born + 1);
            return;
        }
    }
}

static void chunk(Editor *editor, RequestRange range) {
    for (uint32_t i = range.first; i < range.end; i++) {
        if (has_role(editor->account, i, TENSOR_LOGITS)) {
            edit_scale(editor->edit, i, 1.0 / CHUNKS);
        }
    }
}

/* NO_INDEX if the pass has none. */
static uint32_t first_logits(const Editor *editor, RequestRange range) {
    for (uint32_t i = range.first; i < range.end; i++) {
        if (has_role(editor->account, i, TENSOR_LOGITS)) {
            return i;
        }
    }
    return NO_INDEX;
}

/* No variable holds the logits any more, since the model does not return them. */
static void chunk_pass(Editor *editor, const Pass *pass) {
    RequestRange range = pass_requests(editor->program, pass);
    Moment end = pass_moments(editor->program, pass).last;
    chunk(editor, range);
    for (uint32_t i = range.first; i < range.end && !pass_is_cut(editor->program, pass); i++) {
        if (has_role(editor->account, i, TENSOR_LOGITS) &&
            !has_role(editor->account, i, TENSOR_SAVED)) {
            edit_free_at(editor->edit, i, end + 1);
        }
    }
    if (pass->backward != NO_INDEX) {
        const Visit *backward = visit_at(editor->program, pass->backward);
        chunk(editor, (RequestRange){backward->first_request, backward->end_request});
        hold_sum_of_gradients(editor, backward);
    }
}

void chunk_loss(Editor *editor) {
    const Program *program = editor->program;
    bool gathers = setup_of(editor)->gathers_logits == ANSWER_YES || evaluation_gathers(editor);
    editor->clues.has_no_line = true;
    editor->clues.frameworks = frameworks_of_model(editor);
    for (size_t i = 0; i < program->passes.count; i++) {
        const Pass *pass = &program->passes.items[i];
        uint32_t first = first_logits(editor, pass_requests(program, pass));
        if (first == NO_INDEX || (gathers && pass->stage == STAGE_EVALUATION)) {
            continue;
        }
        StackId stack = request_at(editor->run, first)->stack;
        if (runs_through(editor, stack, "torch/utils/checkpoint.py", "")) {
            continue;
        }
        chunk_pass(editor, pass);
        if (editor->clues.line == 0 && pass->stage != STAGE_EVALUATION) {
            editor->clues.line = innermost_line(editor->account->attribution, stack);
        }
    }
    chunk(editor,
          (RequestRange){tensor_of_failure(editor->run, 0), editor->account->tensors.count});
}
