/* A call that builds a graph keeps most of its blocks. One under no_grad keeps next to none. */
#include "changes/kinds/editors.h"
#include "program/timeline/graphs.h"

enum {
    /* A call may return a few tensors, but with this many it holds on to more than results. */
    FEWEST_KEPT_BLOCKS = 4,
    /* Fewer will do if its inputs pile up too. */
    FEWEST_KEPT_WITH_INPUT = 2,
    /* A batch is its inputs, masks and labels. */
    MOST_BLOCKS_OF_A_BATCH = 4,
    /* A graph saves at least these parts of the blocks and of the bytes that a call makes. */
    KEPT_PART_OF_BLOCKS = 3,
    KEPT_PART_OF_BYTES = 4,
};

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
    bool keeps_much = kept.count * KEPT_PART_OF_BLOCKS >= made.count &&
                      kept.bytes * KEPT_PART_OF_BYTES >= made.bytes;
    bool keeps_many = kept.count >= FEWEST_KEPT_BLOCKS ||
                      (kept.count >= FEWEST_KEPT_WITH_INPUT && input_piles_up(editor, call));
    return keeps_much && keeps_many ? ANSWER_YES : ANSWER_UNKNOWN;
}

static void drop_graph(Editor *editor, const Pass *pass, const Visit *visit) {
    for (uint32_t i = visit->first_request; i < visit->end_request; i++) {
        bool is_result = !visit->is_cut && has_role(editor->account, i, TENSOR_OUTPUT);
        if (!is_result && is_kept(editor, visit, i)) {
            Moment latest = visit->is_cut ? NEVER : visit->moments.last + 1;
            edit_free_at(editor->edit, i,
                         end_of_saved(editor, pass, i, visit->end_request, latest));
        }
    }
}

/* A program that has only ever called models in loops, with no backward pass, is not training. */
static bool only_infers(const Program *program, const Visit *call) {
    const ProgramFacts *facts = &program->recording->snapshot->facts;
    if (facts->setup.had_grad_at_oom != ANSWER_UNKNOWN) {
        return facts->setup.had_grad_at_oom == ANSWER_YES && facts->optimizers.count == 0 &&
               facts->setup.is_in_training_mode == ANSWER_NO;
    }
    const Loop *loop = program->main_loop;
    return loop && loop->kind == LOOP_COMPUTING && loop->rounds.count > 1 &&
           visit_at(program, program->passes.items->first_visit)->place != call->place;
}

/* A first call that an OOM cut short may have been meant for training, unless that went on before,
 * or the program does not train at all. */
static bool has_no_backward(const Program *program, const Pass *pass, const Visit *call) {
    if (pass->trains == ANSWER_UNKNOWN) {
        const Loop *loop = program->main_loop;
        uint32_t round = loop ? round_of_moment(loop, call->moments.first) : NO_INDEX;
        return loop && loop->kind == LOOP_TRAINING ? round != NO_INDEX && round > 0
                                                   : only_infers(program, call);
    }
    /* A teacher may be called within the student's pass. */
    return pass->trains == ANSWER_NO ||
           (pass->backward != NO_INDEX && !call->trains &&
            call != visit_at(program, pass->first_visit) && !pass_is_cut(program, pass));
}

static bool is_candidate(const Program *program, const Pass *pass, const Visit *visit) {
    return visit->phase == PHASE_FORWARD && has_no_backward(program, pass, visit);
}

static bool has_optimizer(const Editor *editor, const Visit *call) {
    const ProgramFacts *facts = &editor->program->recording->snapshot->facts;
    ModuleId model = 0;
    for (uint32_t i = call->first_request; i < call->end_request && model == 0; i++) {
        StackId stack = request_at(editor->run, i)->stack;
        model = outermost_module(facts, editor->account->attribution->module_of_stack[stack]);
    }
    for (size_t i = 0; i < facts->weights.count && model != 0; i++) {
        const Weight *weight = &facts->weights.items[i];
        if (weight->optimizer != 0 && outermost_module(facts, weight->module) == model) {
            return true;
        }
    }
    return false;
}

/* A generator's graph sits out its discriminator's backward pass, and waits for its own. */
static bool waits_its_turn(const Editor *editor, const Visit *call) {
    const Program *program = editor->program;
    return !call->is_cut && call->stage != STAGE_EVALUATION &&
           graph_was_kept_to_the_end(program, call) &&
           (VEC_LAST(&program->visits).phase == PHASE_BACKWARD || has_optimizer(editor, call));
}

/* Calls that were to be trained are left alone. If there are no others, the change is withheld. */
typedef enum {
    PLACE_UNJUDGED,
    PLACE_LEFT_ALONE,
    PLACE_AWAITS_BACKWARD,
    PLACE_KEEPS_GRAPH
} PlaceVerdict;

static PlaceVerdict judge_call(const Editor *editor, const Visit *call) {
    Answer keeps = keeps_graph(editor, call);
    if (keeps != ANSWER_YES) {
        return keeps == ANSWER_NO ? PLACE_LEFT_ALONE : PLACE_UNJUDGED;
    }
    bool awaits = backward_was_to_come(editor->program, call) || waits_its_turn(editor, call);
    return awaits ? PLACE_AWAITS_BACKWARD : PLACE_KEEPS_GRAPH;
}

/* One call that is sure to keep a graph, or sure not to, speaks for all at its place. Fills in a
 * PlaceVerdict for each place, and returns that of the places to change. */
static PlaceVerdict judge_places(const Editor *editor, uint8_t *verdicts) {
    const Program *program = editor->program;
    PlaceVerdict chosen = PLACE_AWAITS_BACKWARD;
    for (size_t i = 0; i < program->passes.count; i++) {
        const Pass *pass = &program->passes.items[i];
        for (uint32_t k = pass->first_visit; k < pass->end_visit; k++) {
            const Visit *visit = visit_at(program, k);
            if (verdicts[visit->place] == PLACE_UNJUDGED && is_candidate(program, pass, visit)) {
                verdicts[visit->place] = (uint8_t)judge_call(editor, visit);
                chosen = verdicts[visit->place] == PLACE_KEEPS_GRAPH ? PLACE_KEEPS_GRAPH : chosen;
            }
        }
    }
    return chosen;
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
    uint8_t *verdicts = NEW_ARRAY(editor->scratch, uint8_t, program->place_count);
    PlaceVerdict chosen = judge_places(editor, verdicts);
    editor->clues.is_withheld = chosen == PLACE_AWAITS_BACKWARD;
    editor->clues.frameworks = frameworks_of_model(editor);
    bool has_example = false;
    for (size_t i = 0; i < program->passes.count; i++) {
        const Pass *pass = &program->passes.items[i];
        bool follows_dropped_call = false;
        for (uint32_t k = pass->first_visit; k < pass->end_visit; k++) {
            const Visit *visit = visit_at(program, k);
            if (is_candidate(program, pass, visit) && verdicts[visit->place] == chosen) {
                drop_graph(editor, pass, visit);
                note_line(editor, visit);
                if (!has_example && can_be_example(program, pass)) {
                    RequestRange range = {visit->first_request, visit->end_request};
                    edit_older_pass_like(editor, range, pass_moments(program, pass).last,
                                         ANSWER_NO);
                    has_example = true;
                }
                follows_dropped_call = pass->backward == NO_INDEX;
            } else if (follows_dropped_call) {
                drop_graph(editor, pass, visit);
            }
        }
    }
}
