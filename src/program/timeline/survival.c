/* A program survived an OOM if it went back to work. Logging, a `finally` block and a framework's
 * teardown allocate too, so an allocation alone does not show that. */
#include "model/coverage.h"
#include "program/timeline/reading.h"

/* What the program did from some moment to the end. */
typedef struct {
    KeyIds lines;
    bool computes; /* it ran a model, a backward pass or an optimizer, or multiplied matrices */
    int64_t bytes;
} Aftermath;

static void note_request(const Program *program, uint32_t index, Aftermath *after) {
    const Request *request = request_at(program->run, index);
    Phase phase = program->lives[index].made_in;
    after->bytes = min_i64(after->bytes + request->size, MAX_SIZE);
    if (program->has_stacks) {
        key_id(&after->lines, program->cues->of_stack[request->stack].line);
        after->computes |= (phase >= PHASE_FORWARD && phase <= PHASE_OPTIMIZER) ||
                           request_has(program, index, CUE_MATMUL);
    }
}

static bool interrupts_model(const Program *program, const FailedRequest *failure) {
    uint32_t index = visit_of_moment(program, failure->moment);
    if (index == NO_INDEX) {
        return false;
    }
    const Visit *visit = visit_at(program, index);
    return visit->phase >= PHASE_FORWARD || visit->stage != STAGE_UNKNOWN ||
           (visit->loop != NO_INDEX && program->loops.items[visit->loop].kind != LOOP_PLAIN);
}

/* Outside a model, work may go on by other means, such as in chunks. That takes about the bytes
 * that were refused, unless the request was a probe of what the card holds. */
static bool resumes_work(const Program *program, const FailedRequest *failure,
                         const Aftermath *after) {
    const StackCues *cues = &program->cues->of_stack[failure->stack];
    if (after->computes || key_is_known(&after->lines, cues->line)) {
        return true;
    }
    if (cues->cues & CUE_PROBE) {
        return after->bytes > 0;
    }
    if (interrupts_model(program, failure)) {
        return false;
    }
    int64_t enough = min_i64(failure->size, LEAST_BYTES_OF_WORK);
    return after->bytes >= max_i64(program->passes.count > 0 ? failure->size : enough, 1);
}

/* Whatever a `finally` block went on to do, the OOM whose exception ended the process was fatal. */
static bool last_oom_ended_process(const Recording *recording) {
    const Snapshot *snapshot = recording->snapshot;
    for (size_t i = 0; i < snapshot->devices.count; i++) {
        const Device *other = &snapshot->devices.items[i];
        if (other != recording->device && other->facts.ooms > 0) {
            return false;
        }
    }
    return ended_by_oom(&snapshot->recorder) && snapshot->recorder.reason == WRITTEN_AT_EXIT;
}

void judge_survival(Arena *arena, const Program *program, Workload *workload) {
    Arena *scratch = arena_new(arena);
    Aftermath after = {.lines = {.arena = scratch}};
    bool survived = program->recording->snapshot->recorder.went_on;
    uint32_t next = (uint32_t)workload->requests.count;
    for (size_t i = workload->failures.count; i-- > 0;) {
        FailedRequest *failure = &workload->failures.items[i];
        for (; next > 0 && !survived; next--) {
            const Request *request = &workload->requests.items[next - 1];
            if (!request->older && request->born < failure->moment) {
                break;
            }
            if (!request->older && request->born < workload->end) {
                note_request(program, next - 1, &after);
            }
        }
        bool is_fatal =
            i + 1 == workload->failures.count && last_oom_ended_process(program->recording);
        survived = survived || (!is_fatal && resumes_work(program, failure, &after));
        failure->survived = survived;
    }
    arena_free(scratch);
}
