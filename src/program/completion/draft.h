/* An account that is being written: the recording up to an OOM, and then one event after another.
 * The usual accessors work on it at any time, but what they return moves as it grows. */
#ifndef SNAPVIZ_PROGRAM_COMPLETION_DRAFT_H
#define SNAPVIZ_PROGRAM_COMPLETION_DRAFT_H

#include "program/completion/completion.h"

/* All that is said of a request when it is made. */
typedef struct {
    int64_t size;
    Category category;
    Tensor tensor;
    ModuleId module;
    StackId stack;
    uint32_t route;
    bool is_cached_cast;
} Sketch;

/* The places of visits that are like none in the recording. */
typedef enum { NEW_BACKWARD, NEW_UPDATE, NEW_ZERO_GRAD, NEW_EVALUATION, NEW_PLACES } NewPlace;

typedef struct {
    Arena *arena;
    Completion *completion;
    const Account *account; /* the completion's */
    const Program *recorded;
    const ProgramFacts *facts;
    Program program;
    Run *run;
    uint32_t failed;     /* the request that did not fit, which is the first to be added */
    int64_t added_bytes; /* it stops at MAX_SIZE, which only a damaged input reaches */
    Recording recording;
    Device device;
    Account source;
    Growths growths;
    VEC(uint8_t) categories;
    VEC(Tensor) tensors;
    VEC(ModuleId) modules;
    VEC(Life) lives;
    IndexVec owners;
    VEC(StoredEvent) events;
} Draft;

Draft *draft_new(Arena *arena, const Account *account, size_t failure);
void draft_finish(Draft *draft);

/* Both happen in the last visit. */
uint32_t draft_make(Draft *draft, Sketch sketch);
void draft_free(Draft *draft, uint32_t request);
/* Frees a block as a variable does when it is bound again. */
void draft_unbind(Draft *draft, uint32_t request);
/* Frees the parameters' own gradients, and so not DDP's buckets. */
void draft_zero_gradients(Draft *draft);

Sketch sketch_of(const Draft *draft, uint32_t request);
void draft_describe(Draft *draft, uint32_t request, Category category, Tensor tensor);

/* A visit that is in a pass, or is a backward pass, joins the last pass. */
void draft_open_visit(Draft *draft, Visit like);
void draft_open_pass(Draft *draft, Visit first, Answer trains);
Visit draft_new_visit(const Draft *draft, NewPlace place);

/* Lowers the completion's basis to this, if it is not as low already. */
void draft_doubt(Draft *draft, CompletionBasis basis);

static inline uint32_t draft_requests(const Draft *draft) {
    return (uint32_t)request_count(draft->run);
}

static inline int64_t size_in(const Draft *draft, uint32_t request) {
    return request_at(draft->run, request)->size;
}

static inline Category category_in(const Draft *draft, uint32_t request) {
    return draft->categories.items[request];
}

static inline bool is_alive(const Draft *draft, uint32_t request) {
    return request_at(draft->run, request)->freed == NEVER;
}

static inline bool follows_a_batch(Tensor tensor) {
    return tensor.scaling == SCALES_WITH_BATCH || tensor.scaling == SCALES_WITH_EVAL_BATCH;
}

static inline int64_t times(int64_t size, double factor) {
    return max_i64((int64_t)min_double((double)size * factor, (double)MAX_SIZE), 1);
}

/* A damaged or huge input must not make the draft grow without end. */
static inline bool draft_is_full(const Draft *draft) {
    enum { MOST_ADDED_REQUESTS = 1 << 20 };
    return draft_requests(draft) - draft->failed > MOST_ADDED_REQUESTS;
}

#endif
