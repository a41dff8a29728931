#include "program/timeline/roles.h"

/* cuBLASLt's workspace has a common size, but a first addmm asks for it just after cuBLAS's. */
static bool is_second_workspace(const Run *run, uint32_t index) {
    const Request *request = request_at(run, index);
    if (index == 0 || request->older) {
        return false;
    }
    const Request *before = request_at(run, index - 1);
    return before->size == CUBLAS_WORKSPACE && before->stack == request->stack &&
           request->freed >= before->freed;
}

/* The newest PyTorch keeps none: each addmm asks for cuBLASLt's after its result, and gives it back
 * before anything else is asked for. */
static bool is_passing_workspace(const Program *program, uint32_t index) {
    const Request *request = request_at(program->run, index);
    if (index == 0 || !is_traced(request) || program->cues->has_native_frames) {
        return false;
    }
    const Request *result = request_at(program->run, index - 1);
    return result->stack == request->stack && result->freed > request->freed &&
           request->freed - request->born <= 1;
}

bool is_cublaslt_workspace(const Program *program, uint32_t request) {
    return is_second_workspace(program->run, request) || is_passing_workspace(program, request);
}

bool applies_weight(const Program *program, uint32_t request) {
    return request_has(program, request,
                       program->cues->has_native_frames ? CUE_MATMUL : CUE_LINEAR) &&
           !request_has(program, request, CUE_BATCHED_MATMUL | CUE_CAST) &&
           is_traced(request_at(program->run, request)) && !is_workspace(program, request);
}

uint32_t result_of_call(const Program *program, const Visit *call) {
    for (uint32_t i = call->end_request; i-- > call->first_request;) {
        if (is_traced(request_at(program->run, i)) && outlives(program, call, i) &&
            !is_workspace(program, i)) {
            return i;
        }
    }
    return NO_INDEX;
}

/* The call that takes in the prompt has no trend, but a call that decodes frees its cache. */
bool is_key_value_cache(const Program *program, const Visit *visit, uint32_t request) {
    if (visit->phase != PHASE_FORWARD || visit->trains || !outlives(program, visit, request)) {
        return false;
    }
    if (request_has(program, request, CUE_CACHE)) {
        return true;
    }
    if (program->trends[visit->place] == TREND_DECODING) {
        return visit->is_cut || request != result_of_call(program, visit);
    }
    if (program->lives[request].freed_in != PHASE_FORWARD) {
        return false;
    }
    uint32_t freer = visit_of_moment(program, request_at(program->run, request)->freed);
    return program->trends[visit_at(program, freer)->place] == TREND_DECODING;
}

bool can_be_example(const Program *program, const Pass *pass) {
    if (pass != program->passes.items || program->passes.count == 1 ||
        visit_at(program, pass[0].first_visit)->place !=
            visit_at(program, pass[1].first_visit)->place) {
        return true;
    }
    RequestRange first = pass_requests(program, &pass[0]);
    RequestRange next = pass_requests(program, &pass[1]);
    return first.end - first.first >= next.end - next.first;
}
