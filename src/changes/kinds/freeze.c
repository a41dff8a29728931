/* A module whose gradients no optimizer uses need not make any. If it runs before all that is
 * trained, the backward pass stops short of it, and it saves nothing for that either. */
#include "changes/kinds/editors.h"

/* When the backward pass made the last gradient that an optimizer uses, or NEVER. */
static Moment end_of_useful_work(const Editor *editor, const Visit *backward) {
    for (uint32_t i = backward->end_request; i-- > backward->first_request && !backward->is_cut;) {
        if (editor->categories[i] == CATEGORY_GRADIENT &&
            !has_role(editor->account, i, TENSOR_UNOWNED)) {
            return request_at(editor->run, i)->born;
        }
    }
    return NEVER;
}

static void cut_backward_short(Editor *editor, const Pass *pass) {
    const Visit *backward = visit_at(editor->program, pass->backward);
    Moment useful = end_of_useful_work(editor, backward);
    RequestRange range = pass_requests(editor->program, pass);
    Moment latest = pass_moments(editor->program, pass).last + 1;
    for (uint32_t i = range.first; i < range.end; i++) {
        if (has_role(editor->account, i, TENSOR_SAVED) &&
            request_at(editor->run, i)->freed > useful) {
            edit_free_at(editor->edit, i, end_of_use(editor, i, range.end, latest));
        }
    }
    for (uint32_t i = backward->first_request; i < backward->end_request; i++) {
        if (editor->categories[i] == CATEGORY_AUTOGRAD_DETAIL &&
            request_at(editor->run, i)->born > useful) {
            edit_scale(editor->edit, i, 0);
        }
    }
}

/* The outermost module around this one of which no optimizer owns any part. */
static ModuleId outermost_unowned(const Editor *editor, ModuleId module) {
    const ProgramFacts *facts = &editor->program->recording->snapshot->facts;
    bool *is_owned = NEW_ARRAY(editor->scratch, bool, facts->modules.count);
    for (size_t i = 0; i < facts->weights.count; i++) {
        is_owned[facts->weights.items[i].module] |= facts->weights.items[i].optimizer != 0;
    }
    for (size_t id = facts->modules.count; id-- > 1;) {
        is_owned[facts->modules.items[id].parent] |= is_owned[id];
    }
    while (facts->modules.items[module].parent != 0 &&
           !is_owned[facts->modules.items[module].parent]) {
        module = facts->modules.items[module].parent;
    }
    return module;
}

void freeze_unowned(Editor *editor) {
    const Program *program = editor->program;
    editor->clues.has_no_line = true;
    uint32_t largest = NO_INDEX;
    for (uint32_t i = 0; i < request_count(editor->run); i++) {
        if (has_role(editor->account, i, TENSOR_UNOWNED)) {
            edit_scale(editor->edit, i, 0);
            bool is_larger = largest == NO_INDEX || request_at(editor->run, i)->size >
                                                        request_at(editor->run, largest)->size;
            largest = is_larger ? i : largest;
        }
    }
    if (largest == NO_INDEX) {
        return;
    }
    if (editor->account->tensors.modules) {
        editor->clues.module = outermost_unowned(editor, editor->account->tensors.modules[largest]);
    }
    for (size_t i = 0; i < program->passes.count; i++) {
        if (program->passes.items[i].backward != NO_INDEX) {
            cut_backward_short(editor, &program->passes.items[i]);
        }
    }
}
