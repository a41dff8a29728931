/* Attention that is written out makes score matrices. A fused kernel makes none of them. */
#include "changes/kinds/editors.h"

/* A model of transformers that lacks the option raises an error. Those that have it leave their
 * eager attention to a function of this name. */
static bool takes_sdpa(const Editor *editor, StackId product) {
    Answer recorded = setup_of(editor)->can_use_sdpa;
    return recorded != ANSWER_UNKNOWN
               ? recorded == ANSWER_YES
               : runs_through(editor, product, "transformers/", "eager_attention_forward");
}

static void describe(Editor *editor, StackId product, StackId last) {
    const StackCues *cues = cues_of_stack(editor, product);
    editor->clues.line = innermost_line(editor->account->attribution, product);
    if (uses_framework(cues->frameworks, FRAMEWORK_TRANSFORMERS) &&
        !runs_through(editor, product, "", "sdpa_")) {
        editor->clues.frameworks = cues->frameworks;
        editor->clues.line = cues->caller;
        editor->clues.is_withheld = !takes_sdpa(editor, product);
    } else if (runs_through(editor, product, "torch/nn/functional.py", "multi_head_attention_") &&
               cues->line != cues_of_stack(editor, last)->line) {
        editor->clues.way = WAY_NEED_WEIGHTS;
    }
}

/* Returns whether the pass makes any scores. */
static bool describe_pass(Editor *editor, RequestRange range) {
    StackId first = 0;
    StackId last = 0;
    for (uint32_t i = range.first; i < range.end; i++) {
        if (has_role(editor->account, i, TENSOR_SCORE)) {
            last = stack_of_tensor(editor->run, i);
            first = first != 0 ? first : last;
        }
    }
    if (first != 0 && editor->clues.line == 0) {
        describe(editor, first, last);
    }
    return first != 0;
}

void drop_attention_scores(Editor *editor) {
    const Program *program = editor->program;
    uint32_t count = editor->account->tensors.count;
    for (uint32_t i = 0; i < count; i++) {
        if (has_role(editor->account, i, TENSOR_SCORE)) {
            edit_scale(editor->edit, i, 0);
        }
    }
    for (size_t i = 0; i < program->passes.count && !edit_is_empty(editor->edit); i++) {
        const Pass *pass = &program->passes.items[i];
        if (describe_pass(editor, pass_requests(program, pass)) && can_be_example(program, pass)) {
            edit_older_pass_like(editor, pass_requests(program, pass),
                                 pass_moments(program, pass).last, ANSWER_UNKNOWN);
            break;
        }
    }
    describe_pass(editor, (RequestRange){tensor_of_failure(editor->run, 0), count});
}
