#include "program/growth/gathering.h"

#include "base/text.h"
#include "workload/sampler.h"

MomentVec find_interruptions(Arena *arena, const Program *program) {
    MomentVec moments = {0};
    for (size_t i = 0; i < program->visits.count; i++) {
        const Visit *visit = visit_at(program, i);
        if (visit->stage == STAGE_TRAINING || visit->is_cut) {
            VEC_PUSH(arena, &moments, visit->moments.first);
        }
    }
    VEC_PUSH(arena, &moments, program->run->workload.end);
    return moments;
}

/* A variable may still hold the last round's result, so only most of the bytes need to go. */
static bool is_given_back(const Program *program, const Series *series, int64_t bytes,
                          Window window) {
    int64_t staying = 0;
    for (size_t i = 0; i < series->survivors.count; i++) {
        const Request *request = request_at(program->run, series->survivors.items[i].request);
        if (window_holds(window, request->born) && request->freed > window.last) {
            staying += request->size;
        }
    }
    return staying * 2 < bytes;
}

/* Whether the parts are then put together, in a block that outlives them. */
static bool is_joined(const Program *program, Judgement judgement, const Request *part,
                      Moment last_rise) {
    const Run *run = program->run;
    for (uint32_t i = visit_at(program, visit_of_moment(program, last_rise))->end_request;
         i < request_count(run) && request_at(run, i)->born < part->freed; i++) {
        const Request *whole = request_at(run, i);
        if (whole->freed > part->freed && whole->size >= judgement.bytes &&
            whole->size <= judgement.bytes + 2 * judgement.bytes_per_rise) {
            return true;
        }
    }
    return false;
}

static bool is_freed_by_its_library(const Program *program, const Attribution *attribution,
                                    const Request *part) {
    StackId freeing = freeing_stack(program->recording, part);
    const char *maker = attribution->sites.items[site_of(attribution, part)].package;
    const char *freer = attribution->sites.items[attribution->site_of_stack[freeing]].package;
    return program->has_free_stacks && maker && freer && text_equal(maker, freer);
}

/* An OOM hides how the evaluation would have ended. But what a framework puts aside between calls
 * of the model is its results, which it hands over at the end. */
static bool is_cut_while_gathering(const Program *program, const Attribution *attribution,
                                   const Survivor *part, Moment cut) {
    const Request *request = request_at(program->run, part->request);
    return visit_at(program, visit_of_moment(program, cut))->is_cut &&
           stage_of_moment(program, cut) == STAGE_EVALUATION &&
           program->lives[part->request].made_in == PHASE_OTHER &&
           !request_has(program, part->request, CUE_FUNCTIONAL) &&
           attribution->sites.items[site_of(attribution, request)].package;
}

/* In a run that never trains, the end of main() frees a leak as well. So the loop must show that it
 * is only a part of one call of a model. */
bool is_gathered(const Program *program, const Attribution *attribution, const Series *series,
                 Judgement judgement, Window growing, const MomentVec *interruptions) {
    Sampler sampler = {interruptions->items, interruptions->count, 0};
    size_t next = min_size(sampler_find(&sampler, growing.first), interruptions->count - 1);
    Window untrained = {growing.first, interruptions->items[next] - 1};
    const Survivor *typical = &series->survivors.items[series->survivors.count / 2];
    const Request *part = request_at(program->run, typical->request);
    if (untrained.last < growing.last) {
        return false;
    }
    if (!is_given_back(program, series, judgement.bytes, untrained)) {
        return is_cut_while_gathering(program, attribution, typical, untrained.last + 1);
    }
    return stage_of_moment(program, growing.first) == STAGE_EVALUATION ||
           (program->passes.count > 0 && (is_joined(program, judgement, part, growing.last) ||
                                          is_freed_by_its_library(program, attribution, part)));
}
