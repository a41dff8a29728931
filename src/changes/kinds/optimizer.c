/* Plain SGD keeps no state, and an 8-bit optimizer two bytes for each weight. Both work in place.
 */
#include "changes/kinds/editors.h"

void replace_optimizer(Editor *editor) {
    editor->clues.has_no_line = true;
    for (uint32_t i = 0; i < request_count(editor->run); i++) {
        const Request *request = request_at(editor->run, i);
        bool is_state = editor->categories[i] == CATEGORY_OPTIMIZER_STATE;
        if (is_state || (editor->categories[i] == CATEGORY_TEMPORARY &&
                         request_has(editor->program, i, CUE_OPTIMIZER))) {
            edit_scale(editor->edit, i, 0);
        }
        if (is_state && editor->value == OPTIMIZER_8BIT) {
            edit_add(editor->edit,
                     (Addition){i, request->born, request->freed, .size = request->size / 4});
        }
    }
}
