/* Each pass stands for the last of its micro-batches, which needs most: the gradients of the
 * earlier ones are there from its start, and those of the step before are gone. */
#include "base/text.h"
#include "changes/kinds/editors.h"

/* With fewer samples, a matrix that compares them has the size of many another small block. */
enum { FEWEST_SAMPLES_COMPARED = 8 };

static void hold_gradient(Editor *editor, uint32_t index) {
    const Program *program = editor->program;
    const Request *request = request_at(editor->run, index);
    const Pass *maker = is_traced(request) ? pass_before(program, request->born) : NULL;
    if (maker && maker->backward != NO_INDEX &&
        window_holds(visit_at(program, maker->backward)->moments, request->born)) {
        /* What the backward pass makes is added to it, so for a moment there are two. */
        edit_remake(editor->edit, index, pass_moments(program, maker).first, request->born + 1);
    }
    const Pass *next = request->freed == NEVER ? NULL : pass_before(program, request->freed);
    if (next && next != maker && next->backward != NO_INDEX &&
        request->freed < visit_at(program, next->backward)->moments.first) {
        edit_free_at(editor->edit, index, pass_moments(program, next).first - 1);
    }
}

/* A loss that compares the samples multiplies them with each other, outside any module. Where the
 * batch is known, the product's size gives it away too. */
static bool compares_samples(const Editor *editor, const Visit *visit) {
    int64_t batch = setup_of(editor)->batch;
    for (uint32_t i = visit->first_request; i < visit->end_request; i++) {
        int64_t size = request_at(editor->run, i)->size;
        int64_t row = batch >= FEWEST_SAMPLES_COMPARED && size % batch == 0 ? size / batch : 0;
        bool is_square = row > 0 && row % batch == 0 && (row / batch == 2 || row / batch == 4);
        bool is_product =
            applies_weight(editor->program, i) && !has_role(editor->account, i, TENSOR_LOGITS);
        if (is_square || is_product) {
            return true;
        }
    }
    return false;
}

static bool has_loss_across_batch(const Editor *editor) {
    const Program *program = editor->program;
    for (size_t i = 0; i < program->visits.count; i++) {
        const Visit *visit = visit_at(program, i);
        if (visit->is_in_pass && visit->phase == PHASE_OTHER && compares_samples(editor, visit)) {
            return true;
        }
    }
    return shows_frame(editor, "sentence_transformers/losses/MultipleNegatives", "") ||
           shows_frame(editor, "transformers/models/", "contrastive_loss");
}

/* A run that died in its first forward pass has not shown its loss. Trainer's is the model's own,
 * and logits as wide as a vocabulary feed a cross-entropy. */
static bool hides_loss(const Editor *editor) {
    const Program *program = editor->program;
    for (size_t i = 0; i < program->visits.count; i++) {
        if (visit_at(program, i)->phase == PHASE_BACKWARD) {
            return false;
        }
    }
    for (uint32_t i = 0; i < request_count(editor->run); i++) {
        if (has_role(editor->account, i, TENSOR_LOGITS)) {
            return false;
        }
    }
    return !uses_framework(program->cues->frameworks, FRAMEWORK_TRAINER);
}

void split_batch(Editor *editor) {
    ChangeClues *clues = &editor->clues;
    clues->has_no_line = true;
    clues->has_batch_norm = has_batch_norm(editor);
    clues->has_loss_across_batch = has_loss_across_batch(editor);
    clues->hides_loss = hides_loss(editor);
    if (clues->has_batch_norm || clues->has_loss_across_batch) {
        clues->price = PRICE_NUMERICS;
    }
    if (editor->value <= 1) {
        return;
    }
    scale_all(editor, SCALES_WITH_BATCH, 1 / editor->value);
    for (uint32_t i = 0; i < request_count(editor->run); i++) {
        if (editor->categories[i] == CATEGORY_GRADIENT &&
            !request_has(editor->program, i, CUE_BUCKET)) {
            hold_gradient(editor, i);
        }
    }
}
