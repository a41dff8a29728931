/* The changes that only take blocks away. */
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
        return runs_through(editor, stack, "transformers/trainer.py", "") ? WAY_TRANSFORMERS
                                                                          : WAY_USUAL;
    }
    return runs_through(editor, stack, "torch/optim/", "_multi_tensor") ? WAY_NO_FOREACH
                                                                        : WAY_OTHER_OPTIMIZER;
}

/* One parameter at a time, each temporary is gone before the next is made. */
static void drop_temporary(Editor *editor, uint32_t request, Way way) {
    if (way == WAY_NO_FOREACH) {
        edit_free_at(editor->edit, request, START);
    } else {
        edit_resize(editor->edit, request, 0);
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
            editor->edit->failure_factors[i] = 0;
        }
    }
}

/* A library's line only makes the block. The user's call of the library is where it is kept. */
static FrameId line_that_keeps(const Editor *editor) {
    const Attribution *attribution = editor->account->attribution;
    const Growths *growths = editor->account->growths;
    const Request *largest = NULL;
    for (size_t i = 0; i < growths->kept.count; i++) {
        const Request *request = request_at(editor->run, growths->kept.items[i].request);
        largest = !largest || request->size > largest->size ? request : largest;
    }
    bool is_librarys = largest && attribution->sites.items[site_of(attribution, largest)].package;
    return is_librarys ? cues_of_stack(editor, largest->stack)->caller : 0;
}

void fix_leaks(Editor *editor) {
    const Growths *growths = editor->account->growths;
    editor->clues.line = line_that_keeps(editor);
    editor->clues.way = growths->leaks.count == 0 ? WAY_PILE_UP : WAY_USUAL;
    KeyIds growing_stacks = {.arena = editor->scratch};
    NumberVec first_sizes = {0};
    for (size_t i = 0; i < growths->kept.count; i++) {
        KeptBlock kept = growths->kept.items[i];
        if (kept.first_size == 0) {
            edit_free_at(editor->edit, kept.request, kept.round_end);
            continue;
        }
        edit_resize(editor->edit, kept.request, kept.first_size);
        if (key_id(&growing_stacks, request_at(editor->run, kept.request)->stack) ==
            first_sizes.count) {
            VEC_PUSH(editor->scratch, &first_sizes, kept.first_size);
        }
    }
    for (size_t i = 0; i < editor->run->workload.failures.count; i++) {
        const FailedRequest *failure = &editor->run->workload.failures.items[i];
        uint32_t id = key_lookup(&growing_stacks, failure->stack);
        if (id != NO_INDEX && failure->size > first_sizes.items[id]) {
            editor->edit->failure_factors[i] *=
                (double)first_sizes.items[id] / (double)failure->size;
        }
    }
}

/* What the model or the optimizer took over as it was has to come to the device anyway. */
void load_on_cpu(Editor *editor) {
    const Program *program = editor->program;
    bool has_weights = false;
    for (uint32_t i = 0; i < request_count(editor->run) && !has_weights; i++) {
        has_weights =
            editor->categories[i] == CATEGORY_PARAMETER && !request_has(program, i, CUE_LOAD);
    }
    if (!has_weights || !program->cues->shows_load) {
        return;
    }
    for (uint32_t i = 0; i < request_count(editor->run); i++) {
        bool is_copy = editor->categories[i] == CATEGORY_UNKNOWN ||
                       editor->categories[i] == CATEGORY_TEMPORARY;
        if (is_copy && request_has(program, i, CUE_LOAD)) {
            edit_resize(editor->edit, i, 0);
        }
    }
    for (size_t i = 0; i < editor->run->workload.failures.count; i++) {
        if (stack_has(program->cues, editor->run->workload.failures.items[i].stack, CUE_LOAD)) {
            editor->edit->failure_factors[i] = 0;
        }
    }
}

/* Only a capture that ran out of memory is given one. */
void empty_cache_before_capture(Editor *editor) {
    const Workload *workload = &editor->run->workload;
    for (size_t i = workload->failures.count; i-- > 0;) {
        const FailedRequest *failure = &workload->failures.items[i];
        PoolId pool = workload->routes.items[failure->route].pool;
        if (!pool_is_private(pool)) {
            continue;
        }
        Moment start = failure->moment;
        for (size_t k = workload->requests.count; k-- > 0;) {
            const Request *request = &workload->requests.items[k];
            if (!request->older && request->born < start) {
                if (!pool_equal(workload->routes.items[request->route].pool, pool)) {
                    break;
                }
                start = request->born;
            }
        }
        VEC_PUSH(editor->edit->arena, &editor->edit->flushes, (Flush){start - 1, {0}});
        return;
    }
}
