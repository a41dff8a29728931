#include "program/timeline/program.h"

#include "base/text.h"
#include "program/timeline/reading.h"

UpdateVec annotated_updates(Arena *arena, const Recording *recording) {
    const Snapshot *snapshot = recording->snapshot;
    UpdateVec updates = {0};
    for (size_t i = 0; i < snapshot->annotations.count && recording->device->has_times; i++) {
        Annotation half = snapshot->annotations.items[i];
        if ((half.device != ANY_DEVICE && half.device != recording->device->number) ||
            !starts_with(string_of(&snapshot->symbols, half.name), "Optimizer.step#")) {
            continue;
        }
        Moment moment = moment_before(recording, half.time_us);
        if (half.is_start) {
            VEC_PUSH(arena, &updates, (Update){{moment, moment}, half.name});
        } else if (updates.count > 0) {
            VEC_LAST(&updates).moments.last = moment;
        }
    }
    return updates;
}

/* With context="state" only the blocks that are there at the end have stacks. */
static bool has_traced_stacks(const Recording *recording) {
    const Run *run = &recording->run;
    for (size_t i = 0; i < request_count(run); i++) {
        Moment born = request_at(run, i)->born;
        if (born != START && born < run->workload.end &&
            recorded_event(recording, born).stack != 0) {
            return true;
        }
    }
    return false;
}

Program *program_read(Arena *arena, Recording *recording, const Cues *cues) {
    const Run *run = &recording->run;
    Program *program = NEW(arena, Program);
    *program = (Program){
        .recording = recording,
        .run = run,
        .cues = cues,
        .has_stacks = has_traced_stacks(recording),
        .lives = NEW_ARRAY(arena, Life, request_count(run)),
        .failure_visits = NEW_ARRAY(arena, uint32_t, run->workload.failures.count),
    };
    if (program->has_stacks) {
        find_visits(arena, program);
        part_calls(arena, program);
        find_trends(arena, program);
        find_passes(arena, program);
        find_loops(arena, program);
        find_stages(arena, program);
    } else if (recording->snapshot->tells.sites) {
        find_loop_by_sizes(arena, program);
    }
    program->history = history_of(program);
    judge_survival(arena, program, &recording->run.workload);
    for (size_t i = 0; i < run->workload.failures.count; i++) {
        const FailedRequest *failure = &run->workload.failures.items[i];
        bool is_probe = failure->survived && stack_has(cues, failure->stack, CUE_PROBE);
        program->failure_visits[i] =
            is_probe ? NO_INDEX : visit_of_moment(program, failure->moment);
    }
    return program;
}

uint32_t visit_of_moment(const Program *program, Moment moment) {
    return (uint32_t)COUNT_UP_TO(&program->visits, moments.first, moment) - 1;
}

uint32_t round_of_moment(const Loop *loop, Moment moment) {
    return (uint32_t)COUNT_UP_TO(&loop->rounds, first, moment) - 1;
}

int64_t step_of_moment(const Program *program, Moment moment) {
    const Loop *loop = program->main_loop;
    uint32_t round = loop ? round_of_moment(loop, moment) : NO_INDEX;
    return round != NO_INDEX && moment <= loop->rounds.items[round].last ? (int64_t)round + 1
                                                                         : UNKNOWN;
}

int64_t steps_within(const Program *program, Window window) {
    const Loop *loop = program->main_loop;
    if (!loop) {
        return UNKNOWN;
    }
    return (uint32_t)(round_of_moment(loop, window.last) - round_of_moment(loop, window.first));
}

Phase phase_of_moment(const Program *program, Moment moment) {
    uint32_t index = visit_of_moment(program, moment);
    if (index == NO_INDEX || moment > visit_at(program, index)->moments.last) {
        return PHASE_OTHER;
    }
    return visit_at(program, index)->is_in_pass ? PHASE_FORWARD : visit_at(program, index)->phase;
}
