#include "changes/kinds/editors.h"

static bool is_optimizer_temporary(const Editor *editor, uint32_t request) {
    return editor->categories[request] == CATEGORY_TEMPORARY &&
           request_has(editor->program, request, CUE_OPTIMIZER);
}

/* On a GPU only Adam, AdamW and SGD have a fused form. */
static Way way_to_fuse(const Editor *editor, StackId stack) {
    if (!stack_has(editor->program->cues, stack, CUE_TORCH_OPTIMIZER)) {
        return WAY_IN_PLACE;
    }
    if (runs_through(editor, stack, "torch/optim/adam.py", "") ||
        runs_through(editor, stack, "torch/optim/adamw.py", "") ||
        runs_through(editor, stack, "torch/optim/sgd.py", "")) {
        return WAY_USUAL;
    }
    return runs_through(editor, stack, "torch/optim/", "_multi_tensor") ? WAY_NO_FOREACH
                                                                        : WAY_OTHER_OPTIMIZER;
}

/* One parameter at a time, each temporary is gone before the next is made. */
static void drop_temporary(Editor *editor, uint32_t request, Way way) {
    if (way == WAY_NO_FOREACH) {
        edit_free_at(editor->edit, request, START);
    } else {
        edit_scale(editor->edit, request, 0);
    }
}

typedef struct {
    Editor *editor;
    KeyIds stacks; /* that make temporaries */
    VEC(Way) ways;
    KeyIds lines; /* the user's, that call step() */
} Fusing;

static Way note_stack(Fusing *fusing, StackId stack) {
    Editor *editor = fusing->editor;
    uint32_t id = key_id(&fusing->stacks, stack);
    if (id < fusing->ways.count) {
        return fusing->ways.items[id];
    }
    Way way = way_to_fuse(editor, stack);
    VEC_PUSH(editor->scratch, &fusing->ways, way);
    FrameId line = way == WAY_IN_PLACE ? 0 : cues_of_stack(editor, stack)->caller;
    if (key_id(&fusing->lines, line) == 0) {
        editor->clues.way = way;
        editor->clues.line = line;
        editor->clues.frameworks = way == WAY_USUAL ? cues_of_stack(editor, stack)->frameworks : 0;
    } else if (line != 0 && way == editor->clues.way) {
        editor->clues.second_line = site_of_frame(editor->account->attribution, line);
    }
    return way;
}

void fuse_optimizer(Editor *editor) {
    const Cues *cues = editor->program->cues;
    Fusing fusing = {editor, {.arena = editor->scratch}, .lines = {.arena = editor->scratch}};
    for (uint32_t i = 0; i < request_count(editor->run); i++) {
        if (is_optimizer_temporary(editor, i)) {
            drop_temporary(editor, i, note_stack(&fusing, request_at(editor->run, i)->stack));
        }
    }
    for (size_t i = 0; i < editor->run->workload.failures.count; i++) {
        StackId stack = editor->run->workload.failures.items[i].stack;
        bool is_temporary = stack_has(cues, stack, CUE_TORCH_OPTIMIZER)
                                ? !stack_has(cues, stack, CUE_STATE)
                                : key_is_known(&fusing.stacks, stack);
        if (is_temporary && note_stack(&fusing, stack) != WAY_NO_FOREACH) {
            edit_scale(editor->edit, tensor_of_failure(editor->run, i), 0);
        }
    }
}
