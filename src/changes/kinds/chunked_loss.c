/* The output layer and the loss run on a part of the tokens at a time, and are recomputed. */
#include "changes/kinds/editors.h"

enum { CHUNKS = 8 };

void chunk_loss(Editor *editor) {
    for (uint32_t i = 0; i < editor->account->tensors.count; i++) {
        if (has_role(editor->account, i, TENSOR_LOGITS)) {
            edit_scale(editor->edit, i, 1.0 / CHUNKS);
        }
    }
}
