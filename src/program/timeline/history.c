/* Tells a history that wrapped from one that began late. No file says which it is. */
#include "program/timeline/reading.h"

typedef struct {
    bool exist;
    bool have_stacks; /* so they were made while something recorded */
} OlderBlocks;

static OlderBlocks find_older_blocks(const Run *run) {
    OlderBlocks older = {0};
    for (size_t i = 0; i < request_count(run); i++) {
        const Request *request = request_at(run, i);
        older.exist |= request->born == START;
        older.have_stacks |= request->older && request->stack != 0;
    }
    return older;
}

static uint32_t first_line(const Program *program, const Visit *visit) {
    return program->cues->of_stack[request_at(program->run, visit->first_request)->stack].line;
}

static bool begins_unlike_next_call(const Program *program, const Visit *call) {
    for (const Visit *later = call + 1; later <= &VEC_LAST(&program->visits); later++) {
        if (later->place == call->place && later->first_request < later->end_request) {
            return first_line(program, later) != first_line(program, call);
        }
    }
    return false;
}

/* Recording is switched on between two of the program's lines, but overwriting stops anywhere. */
static bool begins_within_a_call(const Program *program) {
    Event first = recorded_event(program->recording, 0);
    if (first.action == ACTION_FREE_COMPLETED || !program->has_stacks) {
        return true;
    }
    Phase phase = program->cues->of_stack[first.stack].phase;
    if (phase != PHASE_FORWARD) {
        return phase == PHASE_BACKWARD || phase == PHASE_OPTIMIZER;
    }
    const Visit *call = program->visits.items;
    return first.action == ACTION_FREE_REQUESTED ||
           (program->visits.count > 0 && call->first_request < call->end_request &&
            begins_unlike_next_call(program, call));
}

History history_of(const Program *program) {
    const Snapshot *snapshot = program->recording->snapshot;
    OlderBlocks older = find_older_blocks(program->run);
    Moment events = program->run->workload.end;
    bool starts_empty = !older.exist && run_reserved(program->run, START) <= 0;
    if (events == 0 || (events == 1 && !starts_empty)) {
        return HISTORY_NONE;
    }
    if (starts_empty || !snapshot->tells.allocator) {
        return older.exist ? HISTORY_BEGAN_LATE : HISTORY_WHOLE;
    }
    if (events == snapshot->recorder.max_entries || events % ROUND_ENTRY_COUNT == 0) {
        return HISTORY_WRAPPED;
    }
    /* Older blocks also have stacks where the program switched its recording off and on. */
    bool seems_cut = events % FAIRLY_ROUND_ENTRY_COUNT == 0 ||
                     events % ROUND_BINARY_ENTRY_COUNT == 0 || begins_within_a_call(program);
    return older.have_stacks && seems_cut ? HISTORY_WRAPPED : HISTORY_BEGAN_LATE;
}
