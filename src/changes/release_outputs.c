/* A variable keeps a pass's results until it is bound again, which is after their successors exist.
 * A trace does not show what a backward pass needs of a block that a variable holds too. So a block
 * goes before that pass only if what consumed it is known not to save it. */
#include "changes/editors.h"

enum { FEW_RESULTS = 4 };

typedef struct {
    Editor *editor;
    const Pass *pass;
    Moment next_start; /* of the next pass at the same place, and of the one after that */
    Moment start_after_next;
    bool next_is_whole;
} Releasing;

/* A table that the model makes once and keeps is no output, nor is a state that it frees itself. */
static bool is_held_by_variable(const Releasing *releasing, uint32_t index) {
    const Editor *editor = releasing->editor;
    const Request *request = request_at(editor->run, index);
    Phase freed_in = editor->program->lives[index].freed_in;
    if (editor->categories[index] != CATEGORY_ACTIVATION || request->older ||
        freed_in == PHASE_BACKWARD || freed_in == PHASE_FORWARD ||
        request->freed > releasing->start_after_next) {
        return false;
    }
    return request->freed != NEVER || !releasing->next_is_whole;
}

static bool may_be_saved(const Editor *editor, uint32_t index, uint32_t end) {
    enum { MOST_REQUESTS_TO_A_CONSUMER = 8 };
    if (request_has(editor->program, index, CUE_SAVES_RESULT)) {
        return true;
    }
    uint32_t consumer = NO_INDEX;
    for (uint32_t i = index + 1; i < min_size(end, (size_t)index + MOST_REQUESTS_TO_A_CONSUMER);
         i++) {
        bool is_comparable =
            request_at(editor->run, i)->size * 4 >= request_at(editor->run, index)->size;
        if (is_routine(editor->program, i) && (consumer == NO_INDEX || is_comparable)) {
            consumer = i;
            if (is_comparable) {
                break;
            }
        }
    }
    return consumer != NO_INDEX && !request_has(editor->program, consumer, CUE_DROPS_INPUT);
}

static void note_line(Editor *editor, uint32_t index, int64_t *largest) {
    const Request *request = request_at(editor->run, index);
    if (request->size > *largest) {
        *largest = request->size;
        editor->clues.line = cues_of_stack(editor, request->stack)->caller;
    }
}

/* The backward pass is past a block once it frees one that was saved before it. */
static void release_around_backward(const Releasing *releasing, int64_t *largest) {
    Editor *editor = releasing->editor;
    RequestRange range = pass_requests(editor->program, releasing->pass);
    Window backward = visit_at(editor->program, releasing->pass->backward)->moments;
    Moment passed = backward.last;
    uint32_t consumed = 0;
    uint32_t held = 0;
    for (uint32_t i = range.first; i < range.end; i++) {
        const Request *request = request_at(editor->run, i);
        if (!request->older && request->freed >= backward.first &&
            request->freed <= backward.last) {
            passed = (Moment)min_i64(passed, request->freed);
            consumed++;
        } else if (request->freed > backward.last && is_held_by_variable(releasing, i)) {
            held++;
            bool goes_early = !may_be_saved(editor, i, range.end);
            bool is_reached = passed < backward.last ||
                              !visit_at(editor->program, releasing->pass->backward)->is_cut;
            if (goes_early || is_reached) {
                edit_free_at(editor->edit, i, goes_early ? backward.first - 1 : passed);
                editor->clues.frees_before_backward =
                    request->size > *largest ? goes_early : editor->clues.frees_before_backward;
                note_line(editor, i, largest);
            }
        }
    }
    editor->clues.keeps_graph |=
        held > consumed + FEW_RESULTS && !pass_is_cut(editor->program, releasing->pass);
}

static void release_before_next(const Releasing *releasing, int64_t *largest) {
    Editor *editor = releasing->editor;
    RequestRange range = pass_requests(editor->program, releasing->pass);
    for (uint32_t i = range.first; i < range.end; i++) {
        if (request_at(editor->run, i)->freed > releasing->next_start &&
            is_held_by_variable(releasing, i)) {
            edit_free_at(editor->edit, i, releasing->next_start - 1);
            note_line(editor, i, largest);
        }
    }
}

void release_outputs(Editor *editor) {
    const Program *program = editor->program;
    Releasing *later = NEW_ARRAY(editor->scratch, Releasing, program->place_count);
    int64_t largest = 0;
    for (size_t i = program->passes.count; i-- > 0;) {
        const Pass *pass = &program->passes.items[i];
        Releasing *releasing = &later[visit_at(program, pass->first_visit)->place];
        const Pass *next = releasing->pass;
        *releasing =
            (Releasing){editor, pass, next ? pass_moments(program, next).first : NEVER,
                        next ? releasing->next_start : NEVER, next && !pass_is_cut(program, next)};
        if (pass->backward != NO_INDEX) {
            release_around_backward(releasing, &largest);
        } else if (next && pass->trains != ANSWER_YES) {
            release_before_next(releasing, &largest);
        }
    }
}
