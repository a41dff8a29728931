/* A variable keeps a pass's results until it is bound again, which is after their successors exist.
 * A trace does not show what a backward pass needs of a block that a variable holds too. So a block
 * goes before that pass only if what consumed it is known not to save it. */
#include "changes/kinds/editors.h"
#include "program/timeline/graphs.h"

enum {
    /* A model returns no more tensors than this, so more that stay alive are its graph. */
    FEW_RESULTS = 4,
    /* A pass's outputs are among its last requests, since a loss makes few. */
    LAST_REQUESTS = 16,
    /* Only an operator's small blocks come between a block and the one that is made from it. */
    MOST_REQUESTS_TO_A_CONSUMER = 8,
    /* A reduction aside, that one has at least this part of its size. */
    COMPARABLE_FRACTION = 4,
    /* A second line is named if it holds this part of what the first does. */
    SECOND_LINE_FRACTION = 10,
};

/* What is released of the passes at one place. */
typedef struct {
    FrameId line;
    int64_t bytes; /* at the moment of interest */
    int64_t largest;
    bool before_backward;
    int64_t of_failed_passes; /* among `bytes` */
    bool unsaved;             /* is taken not to be needed by the backward pass */
} Tally;

typedef struct {
    Editor *editor;
    const bool *piles_up; /* by stack */
    const Pass *pass;
    Moment next_start; /* of the next pass at the same place, and of the one after that */
    Moment start_after_next;
    bool next_is_whole;
    Tally tally;
} Releasing;

/* A table that the model makes once and keeps is no output, nor is a state that it frees itself.
 * What a list or a running total holds too would stay. */
static bool is_held_by_variable(const Releasing *releasing, uint32_t index) {
    const Editor *editor = releasing->editor;
    const Request *request = request_at(editor->run, index);
    Phase freed_in = editor->program->lives[index].freed_in;
    if (editor->categories[index] != CATEGORY_ACTIVATION || request->older ||
        freed_in == PHASE_BACKWARD || freed_in == PHASE_FORWARD ||
        request->freed > releasing->start_after_next || releasing->piles_up[request->stack]) {
        return false;
    }
    return request->freed != NEVER || !releasing->next_is_whole;
}

static bool may_be_saved(const Editor *editor, uint32_t index, uint32_t end) {
    if (request_has(editor->program, index, CUE_SAVES_RESULT)) {
        return true;
    }
    uint32_t consumer = NO_INDEX;
    for (uint32_t i = index + 1; i < min_size(end, (size_t)index + MOST_REQUESTS_TO_A_CONSUMER);
         i++) {
        bool is_comparable = request_at(editor->run, i)->size * COMPARABLE_FRACTION >=
                             request_at(editor->run, index)->size;
        if (is_routine(editor->program, i) && (consumer == NO_INDEX || is_comparable)) {
            consumer = i;
            if (is_comparable) {
                break;
            }
        }
    }
    return consumer != NO_INDEX && !request_has(editor->program, consumer, CUE_DROPS_INPUT);
}

/* Returns whether it is the largest so far. */
static bool release(Releasing *releasing, uint32_t index, Moment moment) {
    Editor *editor = releasing->editor;
    const Request *request = request_at(editor->run, index);
    Tally *tally = &releasing->tally;
    edit_free_at(editor->edit, index, moment);
    if (moment <= editor->moment && is_allocated_at(request, editor->moment)) {
        tally->bytes += request->size;
    }
    if (request->size <= tally->largest) {
        return false;
    }
    tally->largest = request->size;
    tally->line =
        request->older
            ? line_of_visit(editor, visit_at(editor->program, releasing->pass->first_visit))
            : cues_of_stack(editor, request->stack)->caller;
    return true;
}

/* All that an unfinished backward pass had yet to free outlives it too. So there only the last few
 * blocks count, and not those that a loss function made for itself. */
static bool may_be_output(const Editor *editor, uint32_t index, RequestRange pass) {
    return pass.end - index <= LAST_REQUESTS &&
           !request_has(editor->program, index, CUE_DROPS_INPUT | CUE_SAVES_RESULT);
}

/* These losses are reduced in place, so the scalar has storage for every element. It cannot go
 * before the backward pass that is called on it. */
static bool is_loss_itself(const Editor *editor, uint32_t index, RequestRange pass) {
    static const char *const losses[] = {"mse_loss", "smooth_l1_loss", "binary_cross_entropy",
                                         "soft_margin_loss"};
    StackId stack = request_at(editor->run, index)->stack;
    for (size_t i = 0; i < COUNT_OF(losses) && pass.end - index <= LAST_REQUESTS; i++) {
        if (runs_through(editor, stack, "torch/nn/functional.py", losses[i])) {
            return true;
        }
    }
    return false;
}

/* The backward pass is past a block once it frees one that was saved before it. */
static void release_around_backward(Releasing *releasing) {
    Editor *editor = releasing->editor;
    RequestRange range = pass_requests(editor->program, releasing->pass);
    const Visit *backward = visit_at(editor->program, releasing->pass->backward);
    Moment finished = backward->is_cut ? NEVER : backward->moments.last;
    Moment passed = finished;
    uint32_t consumed = 0;
    uint32_t held = 0;
    for (uint32_t i = range.first; i < range.end; i++) {
        const Request *request = request_at(editor->run, i);
        if (!request->older && window_holds(backward->moments, request->freed)) {
            passed = (Moment)min_i64(passed, request->freed);
            consumed++;
        } else if (request->freed > backward->moments.last && is_held_by_variable(releasing, i) &&
                   (!backward->is_cut || may_be_output(editor, i, range))) {
            held++;
            bool is_loss = is_loss_itself(editor, i, range);
            bool goes_early = !is_loss && !may_be_saved(editor, i, range.end);
            Moment moment = is_loss ? finished : goes_early ? backward->moments.first - 1 : passed;
            if (moment != NEVER && release(releasing, i, moment)) {
                releasing->tally.before_backward = !is_loss;
                releasing->tally.unsaved = goes_early;
            }
        }
    }
    editor->clues.keeps_graph |= held > consumed + FEW_RESULTS && !backward->is_cut;
}

static void release_before_next(Releasing *releasing) {
    Editor *editor = releasing->editor;
    RequestRange range = pass_requests(editor->program, releasing->pass);
    for (uint32_t i = range.first; i < range.end; i++) {
        if (request_at(editor->run, i)->freed > releasing->next_start &&
            is_held_by_variable(releasing, i)) {
            release(releasing, i, releasing->next_start - 1);
        }
    }
}

/* The program caught an OOM, and tries again while the loss or the exception holds the old graph.
 */
static void release_failed_pass(Releasing *releasing, Moment retry) {
    Editor *editor = releasing->editor;
    RequestRange range = pass_requests(editor->program, releasing->pass);
    int64_t bytes_before = releasing->tally.bytes;
    for (uint32_t i = range.first; i < range.end; i++) {
        const Request *request = request_at(editor->run, i);
        if (editor->categories[i] == CATEGORY_ACTIVATION && !request->older &&
            request->freed > retry && editor->program->lives[i].freed_in != PHASE_BACKWARD) {
            release(releasing, i, retry - 1);
        }
    }
    releasing->tally.of_failed_passes += releasing->tally.bytes - bytes_before;
}

/* The results of a pass before the recording go when the next call returns, with their graph. */
static void release_older(Editor *editor, Releasing *by_place) {
    const Program *program = editor->program;
    for (uint32_t i = 0; i < request_count(editor->run) && program->history != HISTORY_WHOLE; i++) {
        if (!is_older_activation(editor, i) || program->lives[i].freed_in != PHASE_OTHER) {
            continue;
        }
        const Pass *pass = pass_before(program, request_at(editor->run, i)->freed);
        if (pass) {
            release(&by_place[visit_at(program, pass->first_visit)->place], i,
                    pass == program->passes.items ? START : pass_moments(program, pass).first - 1);
        }
    }
}

static bool goes_before(const Tally *tally, const Tally *other) {
    return tally->bytes != other->bytes ? tally->bytes > other->bytes
                                        : tally->largest > other->largest;
}

static void describe(Editor *editor, const Releasing *by_place) {
    Tally first = {0};
    Tally second = {0};
    for (uint32_t place = 0; place < editor->program->place_count; place++) {
        Tally tally = by_place[place].tally;
        if (goes_before(&tally, &first)) {
            second = first;
            first = tally;
        } else if (goes_before(&tally, &second)) {
            second = tally;
        }
    }
    editor->clues.line = first.line;
    if (first.of_failed_passes * 2 > first.bytes) {
        editor->clues.way = WAY_AFTER_OOM;
        editor->clues.keeps_graph = true;
        return;
    }
    editor->clues.frees_before_backward = first.before_backward;
    editor->clues.takes_as_unsaved = first.unsaved;
    if (second.line != 0 && second.line != first.line &&
        second.largest * SECOND_LINE_FRACTION >= first.largest) {
        editor->clues.second_line = site_of_frame(editor->account->attribution, second.line);
    }
}

static const bool *stacks_that_pile_up(const Editor *editor) {
    const Growths *growths = editor->account->growths;
    const Symbols *symbols = &editor->program->recording->snapshot->symbols;
    bool *flags = NEW_ARRAY(editor->scratch, bool, interner_count(&symbols->stacks));
    for (size_t i = 0; i < growths->kept.count; i++) {
        flags[request_at(editor->run, growths->kept.items[i].request)->stack] = true;
    }
    return flags;
}

/* The layers of an nn.Sequential look like calls of it, one straight after another. */
static bool may_be_one_call(const Editor *editor, const Pass *pass, const Pass *next) {
    const Visit *call = visit_at(editor->program, pass->first_visit);
    uint32_t result = result_of_call(editor->program, call);
    if (next->first_visit != pass->first_visit + 1 || result == NO_INDEX) {
        return false;
    }
    const Request *request = request_at(editor->run, result);
    return cues_of_stack(editor, request->stack)->is_sequential;
}

/* Where an OOM ends the next call, no free shows that a variable held this one's blocks. A graph
 * may hold them instead, of the same call or of a sum of losses. */
static bool may_be_held_by_graph(const Editor *editor, const Pass *pass, const Pass *next) {
    const Program *program = editor->program;
    return pass_is_cut(program, next) &&
           (may_be_one_call(editor, pass, next) ||
            backward_was_to_come(program, visit_at(program, pass->first_visit)));
}

/* An OOM in the very next call, such as a student's after its teacher's, is no sign of a retry. */
static bool was_retried(const Program *program, const Pass *pass) {
    return pass != &VEC_LAST(&program->passes) && pass_is_cut(program, pass) &&
           (last_visit_of(program, pass)->is_cut || pass[1].first_visit > pass->end_visit);
}

void release_outputs(Editor *editor) {
    const Program *program = editor->program;
    const bool *piles_up = stacks_that_pile_up(editor);
    Releasing *by_place = NEW_ARRAY(editor->scratch, Releasing, program->place_count);
    for (size_t i = program->passes.count; i-- > 0;) {
        const Pass *pass = &program->passes.items[i];
        Releasing *releasing = &by_place[visit_at(program, pass->first_visit)->place];
        const Pass *next = releasing->pass;
        *releasing = (Releasing){editor,
                                 piles_up,
                                 pass,
                                 next ? pass_moments(program, next).first : NEVER,
                                 next ? releasing->next_start : NEVER,
                                 next && !pass_is_cut(program, next),
                                 releasing->tally};
        if (was_retried(program, pass)) {
            release_failed_pass(releasing, pass_moments(program, pass + 1).first);
        } else if (pass->backward != NO_INDEX) {
            release_around_backward(releasing);
        } else if (next && pass->trains != ANSWER_YES &&
                   !may_be_held_by_graph(editor, pass, next)) {
            release_before_next(releasing);
        }
    }
    release_older(editor, by_place);
    describe(editor, by_place);
}
