/* Blocks that have a part of their own to play, whatever phase makes them. */
#ifndef SNAPVIZ_PROGRAM_TIMELINE_ROLES_H
#define SNAPVIZ_PROGRAM_TIMELINE_ROLES_H

#include "program/timeline/program.h"

/* Smaller ones, such as biases, match other sizes by chance. */
#define LARGE_PARAMETER (64 * KIB)

/* What PyTorch gives each cuBLAS handle and stream before Hopper. No tensor is likely to be so. */
#define CUBLAS_WORKSPACE (4096 * KIB * 2 + 16 * KIB * 8)
#define CUBLASLT_WORKSPACE MIB

/* For a request of that size, which many a tensor has too. */
bool is_cublaslt_workspace(const Program *program, uint32_t request);

/* A math library's scratch space, or a buffer for autotuning. */
static inline bool is_workspace(const Program *program, uint32_t request) {
    int64_t size = request_at(program->run, request)->size;
    return request_has(program, request, CUE_WORKSPACE) || size == CUBLAS_WORKSPACE ||
           (size == CUBLASLT_WORKSPACE && is_cublaslt_workspace(program, request));
}

/* Whether a block is the product of a weight with something. */
bool applies_weight(const Program *program, uint32_t request);
/* What a call of the model returned: the last of its blocks that outlives it. NO_INDEX for none. */
uint32_t result_of_call(const Program *program, const Visit *call);
bool is_key_value_cache(const Program *program, const Visit *visit, uint32_t request);
/* The first pass of a recording may lack its beginning. */
bool can_be_example(const Program *program, const Pass *pass);

static inline bool outlives(const Program *program, const Visit *visit, uint32_t request) {
    return request_at(program->run, request)->freed > visit->moments.last;
}

#endif
