/* Without autocast the weights need no copies, and what was float32 takes half the room. */
#include "changes/kinds/editors.h"

void train_in_bf16(Editor *editor) {
    const Account *account = editor->account;
    editor->clues.has_no_line = true;
    for (uint32_t i = 0; i < account->tensors.count; i++) {
        if (editor->categories[i] == CATEGORY_AUTOCAST_COPY) {
            edit_scale(editor->edit, i, 0);
        } else if (scales_with(account, i, SCALES_WITH_WEIGHTS)) {
            edit_scale(editor->edit, i, 0.5);
        }
    }
}
