#include "program/timeline/graphs.h"

#include "program/timeline/repeats.h"

/* A few lines make a batch, and the call of the model follows them. */
enum { MOST_VISITS_TO_A_CALL = 4 };

static bool has_oom(const Device *device) {
    for (size_t i = 0; i < device->events.kinds.count; i++) {
        if (device->events.kinds.items[i].action == ACTION_OOM) {
            return true;
        }
    }
    return false;
}

/* A device that had memory to spare was stopped by another one's OOM, or from outside. */
static bool was_interrupted(const Program *program) {
    const Snapshot *snapshot = program->recording->snapshot;
    if (program->run->workload.failures.count > 0) {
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

/* When the first of the blocks that a call kept is freed. Its result may go sooner. */
static Moment end_of_graph(const Program *program, const Visit *call) {
    for (uint32_t i = call->first_request; i < call->end_request; i++) {
        if (is_routine(program, i) && outlives(program, call, i)) {
            return request_at(program->run, i)->freed;
        }
    }
    return call->is_cut ? NEVER : call->moments.last;
}

/* The program went on to a whole backward pass, or dropped the graph and called the model there
 * again. */
static bool went_on_without_backward(const Program *program, const Visit *call) {
    Moment dropped = end_of_graph(program, call);
    for (const Visit *later = call + 1; later < program->visits.items + program->visits.count;
         later++) {
        if (later->phase == PHASE_BACKWARD && !later->is_cut) {
            return true;
        }
        if (later->place == call->place && later->moments.last > dropped) {
            return true;
        }
    }
    return false;
}

static bool shows_training(const Program *program, const Visit *call) {
    const Setup *setup = &program->recording->snapshot->facts.setup;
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
           was_interrupted(program);
}

bool backward_was_to_come(const Program *program, const Visit *call) {
    return !went_on_without_backward(program, call) && shows_training(program, call);
}

bool graph_was_kept_to_the_end(const Program *program, const Visit *call) {
    for (const Visit *later = call + 1; later <= &VEC_LAST(&program->visits); later++) {
        if (later->place == call->place && later->phase == PHASE_FORWARD) {
            return false;
        }
    }
    bool ended_early = VEC_LAST(&program->visits).is_cut || was_interrupted(program);
    return ended_early && end_of_graph(program, call) == NEVER;
}

bool block_awaits_backward(const Program *program, const Request *request) {
    uint32_t first = request->older ? NO_INDEX : visit_of_moment(program, request->born);
    for (uint32_t i = first; i < program->visits.count && i - first <= MOST_VISITS_TO_A_CALL; i++) {
        if (visit_at(program, i)->phase == PHASE_FORWARD) {
            return backward_was_to_come(program, visit_at(program, i));
        }
    }
    return false;
}
