/* Whether a graph that no backward pass used was meant for one. Cutting such a graph would lose
 * gradients without any error. */
#include "changes/kinds/editors.h"

static bool has_oom(const Device *device) {
    for (size_t i = 0; i < device->events.kinds.count; i++) {
        if (device->events.kinds.items[i].action == ACTION_OOM) {
            return true;
        }
    }
    return false;
}

/* A device that had memory to spare was stopped by another one's OOM, or from outside. */
static bool was_interrupted(const Editor *editor) {
    const Snapshot *snapshot = editor->program->recording->snapshot;
    if (editor->run->workload.failures.count > 0) {
        return false;
    }
    for (size_t i = 0; i < snapshot->devices.count; i++) {
        if (has_oom(&snapshot->devices.items[i])) {
            return true;
        }
    }
    return snapshot->recorder.ending == ENDED_BY_SIGNAL ||
           snapshot->recorder.ending == ENDED_BY_EXCEPTION;
}

/* The program went on to train, or dropped the graph and called the model there again. */
static bool went_on_without_backward(const Editor *editor, const Visit *call) {
    const Program *program = editor->program;
    uint32_t result = result_of_call(program, call);
    Moment dropped = result == NO_INDEX ? NEVER : request_at(editor->run, result)->freed;
    for (const Visit *later = call + 1; later < program->visits.items + program->visits.count;
         later++) {
        if (later->phase == PHASE_BACKWARD && !later->is_cut) {
            return !call->trains;
        }
        if (later->place == call->place && later->moments.last > dropped) {
            return true;
        }
    }
    return false;
}

static bool shows_training(const Editor *editor, const Visit *call) {
    const Program *program = editor->program;
    const Setup *setup = setup_of(editor);
    for (size_t i = 0; i < program->visits.count; i++) {
        const Visit *visit = visit_at(program, i);
        bool is_used = visit->place == call->place && visit->trains;
        if (is_used || (visit > call && visit->phase == PHASE_BACKWARD)) {
            return true;
        }
    }
    if (call->stage != STAGE_UNKNOWN) {
        return call->stage == STAGE_TRAINING;
    }
    bool has_optimizer = program->recording->snapshot->facts.optimizers.count > 0;
    return (has_optimizer && setup->is_in_training_mode != ANSWER_NO) || program->cues->shows_ddp ||
           was_interrupted(editor);
}

bool backward_was_to_come(const Editor *editor, const Visit *call) {
    return !went_on_without_backward(editor, call) && shows_training(editor, call);
}
