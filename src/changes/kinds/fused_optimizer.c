/* An optimizer that is fused, or that goes one parameter at a time, makes no temporaries that last.
 */
#include "base/text.h"
#include "changes/kinds/editors.h"
#include "program/completion/optimizers.h"

/* SGD got its fused form in PyTorch 2.3, and snapshots their annotations later still. Trainer has
 * no option for it. */
static Way way_for_sgd(const Editor *editor) {
    const Snapshot *snapshot = editor->program->recording->snapshot;
    const char *version = snapshot->recorder.torch_version;
    bool has_fused_form =
        version ? natural_order(version, "2.3") >= 0 : snapshot->annotations.count > 0;
    bool is_trainers = uses_framework(editor->program->cues->frameworks, FRAMEWORK_TRAINER);
    return has_fused_form && !is_trainers ? WAY_USUAL : WAY_NO_FOREACH;
}

/* For a step that the recording does not show. Without the recorder it is taken for Adam's. */
static Way way_without_stack(const Editor *editor) {
    const ProgramFacts *facts = &editor->program->recording->snapshot->facts;
    if (facts->optimizers.count == 0) {
        return WAY_USUAL;
    }
    const OptimizerFacts *optimizer = facts->optimizers.items;
    if (!optimizer->package || !optimizer->class_name || !text_equal(optimizer->package, "torch")) {
        return WAY_IN_PLACE;
    }
    if (text_equal(optimizer->class_name, "SGD")) {
        return way_for_sgd(editor);
    }
    bool is_adam =
        text_equal(optimizer->class_name, "Adam") || text_equal(optimizer->class_name, "AdamW");
    return is_adam ? WAY_USUAL : WAY_NO_FOREACH;
}

/* On a GPU only Adam, AdamW and SGD have a fused form. */
static Way way_to_fuse(const Editor *editor, StackId stack) {
    if (!stack_has(editor->program->cues, stack, CUE_OPTIMIZER)) {
        return way_without_stack(editor);
    }
    if (!stack_has(editor->program->cues, stack, CUE_TORCH_OPTIMIZER)) {
        return WAY_IN_PLACE;
    }
    if (runs_through(editor, stack, "torch/optim/sgd.py", "")) {
        return way_for_sgd(editor);
    }
    if (runs_through(editor, stack, "torch/optim/adam.py", "") ||
        runs_through(editor, stack, "torch/optim/adamw.py", "")) {
        return WAY_USUAL;
    }
    return runs_through(editor, stack, "torch/optim/", "_multi_tensor") ? WAY_NO_FOREACH
                                                                        : WAY_OTHER_OPTIMIZER;
}

/* Lightning refuses to clip the gradients of a fused optimizer under mixed precision. It clips just
 * before the update, so a recording that shows an update would show that too. */
static bool lightning_refuses(const Editor *editor) {
    const Cues *cues = editor->program->cues;
    if (!uses_framework(cues->frameworks, FRAMEWORK_LIGHTNING) || !uses_autocast(editor)) {
        return false;
    }
    Answer clips = setup_of(editor)->clips_gradients;
    return clips != ANSWER_UNKNOWN
               ? clips == ANSWER_YES
               : shows_frame(editor, "", "clip_gradients") || !cues->shows_optimizer;
}

static Price price_of_way(Way way) {
    return way == WAY_USUAL ? PRICE_FREE : way == WAY_NO_FOREACH ? PRICE_SLOWER : PRICE_NUMERICS;
}

/* With two moments, as Adam has, an update makes one temporary from another. */
static int temporaries_at_once(const Editor *editor, uint32_t request) {
    const ProgramFacts *facts = &editor->program->recording->snapshot->facts;
    OptimizerNeeds needs =
        facts->optimizers.count == 1
            ? needs_of_optimizer(facts->optimizers.items)
            : needs_by_stack(editor->account->attribution, request_at(editor->run, request)->stack);
    return needs.is_known && needs.states < 2 ? 1 : 2;
}

/* One parameter at a time, its temporaries are gone before the next one's are made. */
static void drop_temporary(Editor *editor, uint32_t request, Way way) {
    if (way == WAY_NO_FOREACH) {
        edit_free_at(editor->edit, request, START);
        edit_scale(editor->edit, request, temporaries_at_once(editor, request));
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
    if (way == WAY_USUAL && lightning_refuses(editor)) {
        way = WAY_NO_FOREACH;
    }
    VEC_PUSH(editor->scratch, &fusing->ways, way);
    editor->clues.price = (Price)max_i64(editor->clues.price, price_of_way(way));
    FrameId line = way == WAY_IN_PLACE ? 0 : cues_of_stack(editor, stack)->caller;
    if (key_id(&fusing->lines, line) == 0) {
        editor->clues.way = way;
        editor->clues.line = line;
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
