/* A call that builds a graph keeps most of its blocks. One under no_grad keeps next to none. */
#include "changes/kinds/editors.h"

enum { FEWEST_KEPT_BLOCKS = 4, FEWEST_KEPT_WITH_INPUT = 2, MOST_BLOCKS_OF_A_BATCH = 4 };

static bool is_kept(const Editor *editor, const Visit *visit, uint32_t request) {
    Category category = editor->categories[request];
    return is_traced(request_at(editor->run, request)) &&
           outlives(editor->program, visit, request) &&
           (category == CATEGORY_ACTIVATION || category == CATEGORY_LEAK ||
            category == CATEGORY_AUTOCAST_COPY);
}

/* A graph holds on to the call's input too, whereas a variable lets go of it in the next round. */
static bool input_piles_up(const Editor *editor, const Visit *call) {
    const Program *program = editor->program;
    const Visit *end = program->visits.items + program->visits.count;
    const Visit *next = call + 1;
    while (next < end && next->loop == call->loop && next->place != call->place) {
        next++;
    }
    if (call == program->visits.items || call->loop == NO_INDEX || call[-1].loop != call->loop ||
        next == end || next->place != call->place) {
        return false;
    }
    uint32_t first =
        call->first_request - (uint32_t)min_i64(call->first_request, MOST_BLOCKS_OF_A_BATCH);
    for (uint32_t i = first; i < call->first_request; i++) {
        const Request *request = request_at(editor->run, i);
        if (is_routine(program, i) && program->lives[i].made_in <= PHASE_DATA &&
            program->lives[i].made_in != PHASE_SETUP && request->freed > next->moments.last) {
            return true;
        }
    }
    return false;
}

/* Where C++ stacks show the blocks being freed, they say for certain whether a graph held them. */
static Answer keeps_graph(const Editor *editor, const Visit *call) {
    const Program *program = editor->program;
    SiteTotal made = {0};
    SiteTotal kept = {0};
    int64_t freed = 0;
    for (uint32_t i = call->first_request; i < call->end_request; i++) {
        const Request *request = request_at(editor->run, i);
        if (has_role(editor->account, i, TENSOR_OUTPUT) || !is_routine(program, i)) {
            continue;
        }
        made.count++;
        made.bytes += request->size;
        if (is_kept(editor, call, i)) {
            StackId stack = freeing_stack(program->recording, request);
            if (stack_has(program->cues, stack, CUE_GRAPH_DELETED)) {
                return ANSWER_YES;
            }
            kept.count++;
            kept.bytes += request->size;
            freed += stack != 0;
        }
    }
    if (freed * 2 > kept.count && program->cues->has_native_frames && program->has_free_stacks) {
        return ANSWER_NO;
    }
    bool keeps_much = kept.count * 3 >= made.count && kept.bytes * 4 >= made.bytes;
    bool keeps_many = kept.count >= FEWEST_KEPT_BLOCKS ||
                      (kept.count >= FEWEST_KEPT_WITH_INPUT && input_piles_up(editor, call));
    return keeps_much && keeps_many ? ANSWER_YES : ANSWER_UNKNOWN;
}

static void drop_graph(Editor *editor, const Visit *visit) {
    for (uint32_t i = visit->first_request; i < visit->end_request; i++) {
        bool is_result = !visit->is_cut && has_role(editor->account, i, TENSOR_OUTPUT);
        if (!is_result && is_kept(editor, visit, i)) {
            Moment latest = visit->is_cut ? NEVER : visit->moments.last + 1;
            edit_free_at(editor->edit, i, end_of_use(editor, i, visit->end_request, latest));
        }
    }
}

/* A first pass that an OOM cut short may have been meant for training, unless that went on before.
 */
static bool has_no_backward(const Program *program, const Pass *pass, const Visit *call) {
    if (pass->trains == ANSWER_UNKNOWN) {
        const Loop *loop = program->main_loop;
        uint32_t round = loop ? round_of_moment(loop, call->moments.first) : NO_INDEX;
        return loop && loop->kind == LOOP_TRAINING && round != NO_INDEX && round > 0;
    }
    /* A teacher may be called within the student's pass. */
    return pass->trains == ANSWER_NO ||
           (pass->backward != NO_INDEX && !call->trains &&
            call != visit_at(program, pass->first_visit) && !pass_is_cut(program, pass));
}

static bool is_candidate(const Program *program, const Pass *pass, const Visit *visit) {
    return visit->phase == PHASE_FORWARD && has_no_backward(program, pass, visit);
}

/* One call that is sure to keep a graph, or sure not to, speaks for all at its place. */
static uint8_t *judge_places(Editor *editor) {
    const Program *program = editor->program;
    uint8_t *answers = NEW_ARRAY(editor->scratch, uint8_t, program->place_count);
    for (size_t i = 0; i < program->passes.count; i++) {
        const Pass *pass = &program->passes.items[i];
        for (uint32_t k = pass->first_visit; k < pass->end_visit; k++) {
            const Visit *visit = visit_at(program, k);
            if (answers[visit->place] == ANSWER_UNKNOWN && is_candidate(program, pass, visit)) {
                answers[visit->place] = keeps_graph(editor, visit);
            }
        }
    }
    return answers;
}

static void note_line(Editor *editor, const Visit *call) {
    FrameId line = line_of_visit(editor, call);
    if (editor->clues.line == 0) {
        editor->clues.line = line;
    } else if (line != 0 && line != editor->clues.line) {
        editor->clues.second_line = site_of_frame(editor->account->attribution, line);
    }
}

void keep_no_graph(Editor *editor) {
    const Program *program = editor->program;
    const uint8_t *answers = judge_places(editor);
    bool has_example = false;
    for (size_t i = 0; i < program->passes.count; i++) {
        const Pass *pass = &program->passes.items[i];
        bool follows_dropped_call = false;
        for (uint32_t k = pass->first_visit; k < pass->end_visit; k++) {
            const Visit *visit = visit_at(program, k);
            if (is_candidate(program, pass, visit) && answers[visit->place] == ANSWER_YES) {
                drop_graph(editor, visit);
                note_line(editor, visit);
                if (!has_example && can_be_example(program, pass)) {
                    RequestRange range = {visit->first_request, visit->end_request};
                    edit_older_pass_like(editor, range, visit->moments.last, ANSWER_NO);
                    has_example = true;
                }
                follows_dropped_call = pass->backward == NO_INDEX;
            } else if (follows_dropped_call) {
                drop_graph(editor, visit);
            }
        }
    }
}
