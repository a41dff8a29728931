/* Without autocast the weights need no copies, and what was float32 takes half the room. */
#include "changes/kinds/editors.h"

enum { FLOAT32_SIZE = 4 };

/* The causal models of transformers compute their loss in float32, whatever the weights are. So
 * any of its models is taken to, if the recording ends before the loss. */
static bool widens_logits(const Editor *editor) {
    for (uint32_t i = 0; i < editor->account->tensors.count; i++) {
        if (has_role(editor->account, i, TENSOR_WIDENED)) {
            return true;
        }
    }
    return uses_framework(editor->clues.frameworks, FRAMEWORK_TRANSFORMERS) &&
           (shows_frame(editor, "transformers/loss/", "ForCausalLMLoss") ||
            !shows_frame(editor, "torch/nn/functional.py", "cross_entropy"));
}

/* The roles of the tensors that stay as wide as they are. transformers widens attention's softmax.
 */
static unsigned roles_that_stay(const Editor *editor) {
    bool widens_scores = uses_framework(editor->clues.frameworks, FRAMEWORK_TRANSFORMERS);
    return (widens_logits(editor) ? TENSOR_LOGITS : 0) | (widens_scores ? TENSOR_SCORE : 0);
}

/* Under autocast cross-entropy takes the logits' log-softmax in half precision, and then widens
 * it. That third block would not be made. */
static bool is_widened_in_loss(const Account *account, uint32_t tensor) {
    return tensor >= 2 && has_role(account, tensor, TENSOR_LOGITS) &&
           has_role(account, tensor - 1, TENSOR_LOGITS) &&
           has_role(account, tensor - 2, TENSOR_LOGITS) &&
           account->tensors.items[tensor - 1].element_size < FLOAT32_SIZE;
}

void train_in_bf16(Editor *editor) {
    const Account *account = editor->account;
    editor->clues.has_no_line = true;
    editor->clues.frameworks = frameworks_of_model(editor);
    editor->clues.is_withheld = true;
    unsigned staying = roles_that_stay(editor);
    bool has_autocast = uses_autocast(editor);
    for (uint32_t i = 0; i < account->tensors.count; i++) {
        Tensor tensor = account->tensors.items[i];
        bool is_wide = tensor.element_size == FLOAT32_SIZE ||
                       (tensor.element_size == 0 && tensor.scaling != SCALES_WITH_NOTHING);
        if (has_role(account, i, TENSOR_CAST) || editor->categories[i] == CATEGORY_AUTOCAST_COPY) {
            edit_scale(editor->edit, i, 0);
        } else if (is_wide && !(tensor.roles & staying)) {
            edit_scale(editor->edit, i, has_autocast && is_widened_in_loss(account, i) ? 0 : 0.5);
        }
        /* It is offered only if some weights are known to be float32. */
        editor->clues.is_withheld &=
            editor->categories[i] != CATEGORY_PARAMETER || tensor.element_size != FLOAT32_SIZE;
    }
}
