/* FSDP leaves each GPU its share of the weights, gradients and state. */
#include "changes/kinds/editors.h"

void shard_weights(Editor *editor) {
    editor->clues.has_no_line = true;
    scale_all(editor, SCALES_WITH_WEIGHTS, 1 / editor->value);
}
