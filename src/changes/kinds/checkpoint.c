/* A checkpointed layer keeps only its input, which is the result of the layer before. What it would
 * have saved is made again when the backward pass comes to it. */
#include "changes/kinds/editors.h"
#include "program/timeline/layers.h"

enum {
    /* A second stack of layers is named if it saves this part of what the first does. */
    SECOND_STACK_FRACTION = 4,
    /* A mean or a deviation has one number for a whole row, and no row is narrower than this. */
    STATISTIC_FRACTION = 16,
    LIBRARIES_WITH_A_SWITCH = 1 << FRAMEWORK_TRANSFORMERS | 1 << FRAMEWORK_DIFFUSERS,
};

typedef struct {
    Editor *editor;
    const Pass *pass;
    Window backward;             /* empty if there is none */
    const bool *is_checkpointed; /* by stack, already */
    const bool *is_wrapped;      /* by stack, in the layer at hand; NULL where all of it is */
} Recomputing;

static bool is_wrapped(const Recomputing *recomputing, uint32_t request) {
    return !recomputing->is_wrapped ||
           recomputing->is_wrapped[request_at(recomputing->editor->run, request)->stack];
}

static bool is_consumed(const Recomputing *recomputing, uint32_t request) {
    return window_holds(recomputing->backward,
                        request_at(recomputing->editor->run, request)->freed);
}

static bool is_saved(const Recomputing *recomputing, uint32_t request) {
    return has_role(recomputing->editor->account, request, TENSOR_SAVED) &&
           is_wrapped(recomputing, request);
}

static bool is_mostly_within(const Editor *editor, RequestRange layer, const bool *stacks) {
    uint32_t count = 0;
    for (uint32_t i = layer.first; i < layer.end; i++) {
        count += stacks[request_at(editor->run, i)->stack];
    }
    return count * 2 > layer.end - layer.first;
}

/* One that is checkpointed already saves its result, and whatever its loop makes beside it. */
static bool layer_saves_anything(const Recomputing *recomputing, RequestRange layer) {
    int saved = 0;
    for (uint32_t i = layer.first; i < layer.end && saved < 2; i++) {
        saved += is_saved(recomputing, i);
    }
    return saved == 2 &&
           !(recomputing->is_checkpointed &&
             is_mostly_within(recomputing->editor, layer, recomputing->is_checkpointed));
}

/* The largest of what the layer's last line leaves, since a normalisation makes its statistics
 * after its output. */
static uint32_t result_of_layer(const Recomputing *recomputing, RequestRange layer, Moment end) {
    const Editor *editor = recomputing->editor;
    uint32_t result = NO_INDEX;
    for (uint32_t i = layer.end; i-- > layer.first;) {
        if (!is_routine(editor->program, i) || !is_wrapped(recomputing, i)) {
            continue;
        }
        const Request *request = request_at(editor->run, i);
        const Request *later = result != NO_INDEX ? request_at(editor->run, result) : NULL;
        if (later &&
            line_of_request(editor->program, i) != line_of_request(editor->program, result)) {
            break;
        }
        if (request->freed > end && (!later || request->size / STATISTIC_FRACTION > later->size)) {
            result = i;
        }
    }
    return result;
}

/* From the backward pass's first free of what a layer saved, to its last. */
static Window consumption_of(const Recomputing *recomputing, RequestRange layer, uint32_t result) {
    Window consumed = {NEVER, START};
    for (uint32_t i = layer.first; i < layer.end; i++) {
        if (i != result && is_saved(recomputing, i) && is_consumed(recomputing, i)) {
            Moment freed = request_at(recomputing->editor->run, i)->freed;
            consumed = (Window){(Moment)min_i64(consumed.first, freed),
                                (Moment)max_i64(consumed.last, freed)};
        }
    }
    return consumed;
}

/* Layers come last first. `later` is the consumption of the one after, and so is the result. */
static Window checkpoint_layer(const Recomputing *recomputing, RequestRange layer, Window later,
                               bool is_last) {
    Editor *editor = recomputing->editor;
    bool ends_pass = layer.end == pass_requests(editor->program, recomputing->pass).end;
    Moment end = ends_pass ? pass_moments(editor->program, recomputing->pass).last
                           : request_at(editor->run, layer.end)->born - 1;
    uint32_t result = result_of_layer(recomputing, layer, end);
    Window consumed = consumption_of(recomputing, layer, result);
    Moment entry = consumed.first == NEVER ? NEVER : consumed.first - 1;
    if (result != NO_INDEX && is_consumed(recomputing, result)) {
        entry = (Moment)min_i64(entry, request_at(editor->run, result)->freed);
    } else if (later.first != NEVER) {
        entry = (Moment)min_i64(entry, later.last);
    }
    bool is_finished =
        !(ends_pass && visit_at(editor->program, recomputing->pass->end_visit - 1)->is_cut);
    for (uint32_t i = layer.first; i < layer.end; i++) {
        if (i != result && is_saved(recomputing, i)) {
            Moment freed = request_at(editor->run, i)->freed;
            edit_free_at(editor->edit, i,
                         end_of_saved(editor, recomputing->pass, i, layer.end,
                                      is_finished ? end + 1 : NEVER));
            edit_remake(editor->edit, i, entry, freed);
        }
    }
    /* The next layer may have saved only a copy of its input, and now keeps the input itself. */
    if (result != NO_INDEX && !is_last &&
        editor->program->lives[result].freed_in == PHASE_FORWARD) {
        edit_remake(editor->edit, result, request_at(editor->run, result)->freed,
                    later.first == NEVER ? NEVER : later.last);
    }
    return consumed;
}

/* The innermost line of the user's that all of a layer's stacks pass through. */
static FrameId line_that_calls(const Editor *editor, RequestRange layer) {
    const Symbols *symbols = &editor->program->recording->snapshot->symbols;
    const FrameInfo *frames = editor->account->attribution->frames;
    Stack first = stack_of(symbols, request_at(editor->run, layer.first)->stack);
    for (size_t depth = 0; depth < first.depth; depth++) {
        bool is_shared = frames[first.frames[depth]].role == ROLE_USER;
        for (uint32_t i = layer.first + 1; i < layer.end && is_shared; i++) {
            is_shared = !is_routine(editor->program, i) ||
                        stack_passes_through(stack_of(symbols, request_at(editor->run, i)->stack),
                                             first.frames[depth]);
        }
        if (is_shared) {
            return first.frames[depth];
        }
    }
    return 0;
}

static double saved_bytes(const Editor *editor, RequestRange range) {
    double bytes = 0;
    for (uint32_t i = range.first; i < range.end; i++) {
        bytes += has_role(editor->account, i, TENSOR_SAVED)
                     ? (double)request_at(editor->run, i)->size
                     : 0;
    }
    return bytes;
}

/* The first layers of the two stacks of layers that save most. A range may be empty. */
static void find_main_layers(const Editor *editor, const LayerVec *layers, RequestRange main[2]) {
    double most[2] = {-1, -1};
    for (size_t first = 0, end = 0; first < layers->count; first = end) {
        double saved = 0;
        for (; end < layers->count && layers->items[end].stack == layers->items[first].stack;
             end++) {
            saved += saved_bytes(editor, layers->items[end].requests);
        }
        if (saved > most[0]) {
            most[1] = most[0];
            main[1] = main[0];
        }
        int place = saved > most[0] ? 0 : 1;
        if (saved > most[place]) {
            most[place] = saved;
            main[place] = layers->items[first].requests;
        }
    }
    main[1] = most[1] * SECOND_STACK_FRACTION >= most[0] ? main[1] : (RequestRange){0};
}

/* Those of the libraries with a switch for checkpointing that a layer runs in. */
static Frameworks libraries_of(const Editor *editor, RequestRange layer) {
    return cues_of_stack(editor, request_at(editor->run, layer.first)->stack)->frameworks &
           LIBRARIES_WITH_A_SWITCH;
}

static const bool *stacks_through(const Editor *editor, FrameId line) {
    const Symbols *symbols = &editor->program->recording->snapshot->symbols;
    bool *flags = NEW_ARRAY(editor->scratch, bool, interner_count(&symbols->stacks));
    for (StackId id = 0; id < interner_count(&symbols->stacks); id++) {
        flags[id] = stack_passes_through(stack_of(symbols, id), line);
    }
    return flags;
}

/* Returns, by stack, whether it lies within the line that the user is told to wrap. The recorder's
 * modules need no such thing, and give NULL. */
static const bool *describe_layers(Editor *editor, const LayerVec *layers) {
    RequestRange main[2] = {{0}};
    find_main_layers(editor, layers, main);
    FrameId line = line_that_calls(editor, main[0]);
    FrameId second = main[1].end > 0 ? line_that_calls(editor, main[1]) : 0;
    StackId stack = request_at(editor->run, main[0].first)->stack;
    editor->clues.line = line;
    editor->clues.frameworks = cues_of_stack(editor, stack)->frameworks;
    if (libraries_of(editor, main[0]) != 0) {
        const Setup *setup = setup_of(editor);
        bool is_idle =
            setup->checkpointing_is_on == ANSWER_YES && setup->is_in_training_mode == ANSWER_NO;
        editor->clues.line = cues_of_stack(editor, stack)->caller;
        editor->clues.way = is_idle ? WAY_TRAINING_MODE : WAY_USUAL;
        editor->clues.is_withheld = setup->can_checkpoint == ANSWER_NO;
    } else if (second != 0 && second != line) {
        editor->clues.second_line = site_of_frame(editor->account->attribution, second);
    }
    return editor->account->tensors.modules ? NULL : stacks_through(editor, line);
}

/* By stack; NULL if the program checkpoints nothing. */
static const bool *checkpointed_stacks(const Editor *editor) {
    size_t count = interner_count(&editor->program->recording->snapshot->symbols.stacks);
    bool *flags = NEW_ARRAY(editor->scratch, bool, count);
    bool has_any = false;
    for (StackId id = 0; id < count; id++) {
        flags[id] = cues_of_stack(editor, id)->phase == PHASE_FORWARD &&
                    runs_through(editor, id, "torch/utils/checkpoint.py", "");
        has_any |= flags[id];
    }
    return has_any ? flags : NULL;
}

/* What a loop does beside the line that is wrapped, such as pooling or joining, is left as it is.
 * So are the layers of another library, which the advice does not reach. */
static void checkpoint_pass(Recomputing *recomputing, const LayerVec *layers,
                            const bool *within_line) {
    Window later = {NEVER, START};
    for (size_t k = layers->count; k-- > 0;) {
        RequestRange layer = layers->items[k].requests;
        bool is_last =
            k + 1 == layers->count || layers->items[k + 1].stack != layers->items[k].stack;
        recomputing->is_wrapped =
            within_line && is_mostly_within(recomputing->editor, layer, within_line) ? within_line
                                                                                     : NULL;
        bool is_reached = libraries_of(recomputing->editor, layer) ==
                          (recomputing->editor->clues.frameworks & LIBRARIES_WITH_A_SWITCH);
        if (is_reached && layer_saves_anything(recomputing, layer)) {
            later = checkpoint_layer(recomputing, layer, is_last ? (Window){NEVER, START} : later,
                                     is_last);
        }
    }
}

static bool any_layer_saves(const Recomputing *recomputing, const LayerVec *layers) {
    for (size_t k = 0; k < layers->count; k++) {
        if (layer_saves_anything(recomputing, layers->items[k].requests)) {
            return true;
        }
    }
    return false;
}

void checkpoint_layers(Editor *editor) {
    const Program *program = editor->program;
    LayerFinder finder =
        layer_finder_new(editor->scratch, program, editor->account->tensors.modules);
    const bool *is_checkpointed = checkpointed_stacks(editor);
    editor->clues.repeats_batch_norm = has_batch_norm(editor);
    const bool *within_line = NULL;
    bool has_example = false;
    for (size_t i = 0; i < program->passes.count; i++) {
        const Pass *pass = &program->passes.items[i];
        if (pass->trains == ANSWER_NO) {
            continue;
        }
        Window backward = pass->backward != NO_INDEX ? visit_at(program, pass->backward)->moments
                                                     : (Window){NEVER, START};
        Recomputing recomputing = {editor, pass, backward, is_checkpointed};
        const LayerVec *layers = layers_of_pass(&finder, pass);
        if (!any_layer_saves(&recomputing, layers)) {
            continue;
        }
        bool is_example = !has_example && can_be_example(program, pass);
        if (is_example || edit_is_empty(editor->edit)) {
            within_line = describe_layers(editor, layers);
        }
        checkpoint_pass(&recomputing, layers, within_line);
        if (is_example) {
            edit_older_pass_like(editor, pass_requests(program, pass),
                                 pass_moments(program, pass).last, ANSWER_YES);
            has_example = true;
        }
    }
}
