#include "findings/first_step.h"

#include "allocator/rules.h"
#include "program/timeline/layers.h"
#include "program/timeline/repeats.h"
#include "program/timeline/size_counts.h"

typedef struct {
    Arena *scratch;
    const Account *account;
    const Program *program;
    const FailedRequest *failure;
    const Visit *visit;
    int64_t bytes[CATEGORY_COUNT]; /* at the OOM */
    int64_t allocated;
    IndexVec parameters; /* in the order of their making, unless they are older */
} Cut;

static void take_stock(Cut *cut) {
    const Run *run = cut->program->run;
    for (uint32_t i = 0; i < request_count(run); i++) {
        if (is_allocated_at(request_at(run, i), cut->failure->moment)) {
            cut->bytes[cut->account->tensors.categories[i]] += block_of(run, i).size;
            cut->allocated += block_of(run, i).size;
            if (cut->account->tensors.categories[i] == CATEGORY_PARAMETER) {
                VEC_PUSH(cut->scratch, &cut->parameters, i);
            }
        }
    }
}

static int64_t parameter_size(const Cut *cut, size_t position) {
    return request_at(cut->program->run, cut->parameters.items[position])->size;
}

/* The size that several parameters have and that holds the most. */
static int64_t commonest_size(const Cut *cut) {
    SizeCounts counts = {.ids = {.arena = cut->scratch}};
    int64_t best = 0;
    int64_t most = 0;
    for (size_t i = 0; i < cut->parameters.count; i++) {
        int64_t count = ++*size_count_of(&counts, parameter_size(cut, i));
        if (count > 2 && count * parameter_size(cut, i) > most) {
            most = count * parameter_size(cut, i);
            best = parameter_size(cut, i);
        }
    }
    return best;
}

/* Weights are made layer by layer, so the gaps between those of one size repeat. 0 if unknown. */
static int64_t count_layers(const Cut *cut) {
    enum { MOST_OF_ONE_SIZE_IN_A_LAYER = 8 };
    int64_t size = commonest_size(cut);
    IndexVec positions = {0};
    for (uint32_t i = 0; i < cut->parameters.count; i++) {
        if (request_at(cut->program->run, cut->parameters.items[i])->older) {
            return 0;
        }
        if (parameter_size(cut, i) == size) {
            VEC_PUSH(cut->scratch, &positions, i);
        }
    }
    for (size_t period = 1; period <= MOST_OF_ONE_SIZE_IN_A_LAYER && period * 2 <= positions.count;
         period++) {
        bool repeats = positions.count % period == 0;
        for (size_t i = period; i < positions.count && repeats; i++) {
            repeats = positions.items[i] - positions.items[i - period] ==
                      positions.items[period] - positions.items[0];
        }
        if (repeats) {
            return (int64_t)(positions.count / period);
        }
    }
    return 0;
}

static int64_t kept_by(const Cut *cut, RequestRange range) {
    int64_t bytes = 0;
    for (uint32_t i = range.first; i < range.end; i++) {
        if (is_routine(cut->program, i) &&
            is_allocated_at(request_at(cut->program->run, i), cut->failure->moment)) {
            bytes += block_of(cut->program->run, i).size;
        }
    }
    return bytes;
}

static const Pass *pass_of(const Program *program, const Visit *visit) {
    for (size_t i = program->passes.count; i-- > 0;) {
        if (visit_at(program, program->passes.items[i].first_visit) <= visit) {
            return &program->passes.items[i];
        }
    }
    return NULL;
}

/* Only if the OOM came within the layers. The layer that it cut short may reach past the last whole
 * one's lines. */
static Projection project_layers(const Cut *cut) {
    Projection projection = {.needed = UNKNOWN};
    const Pass *pass = pass_of(cut->program, cut->visit);
    LayerFinder finder = layer_finder_new(cut->scratch, cut->program, NULL);
    const LayerVec *layers = layers_of_pass(&finder, pass);
    if (layers->count < 2) {
        return projection;
    }
    const Layer *last = &VEC_LAST(layers);
    RequestRange whole = last[-1].requests;
    uint32_t failing_line = cut->program->cues->of_stack[cut->failure->stack].line;
    bool is_within = false;
    for (uint32_t i = whole.first; i < whole.end; i++) {
        is_within |= line_of_request(cut->program, i) == failing_line;
    }
    if (!is_within || last[-1].stack != last->stack) {
        return projection;
    }
    int64_t begun = 0;
    for (size_t i = 0; i < layers->count; i++) {
        begun += layers->items[i].stack == last->stack;
    }
    RequestRange rest = {last->requests.first, cut->visit->end_request};
    bool begins_another = failing_line == line_of_request(cut->program, whole.first) &&
                          rest.end - rest.first >= (whole.end - whole.first) / 2;
    projection.layers_done = begun - !begins_another;
    int64_t count = count_layers(cut);
    if (count > projection.layers_done) {
        projection.basis = PROJECTED_FROM_LAYERS;
        projection.layers = count;
        projection.needed = add_checked(
            cut->allocated - kept_by(cut, rest),
            (int64_t)min_double((double)(count - begun + 1) * (double)kept_by(cut, whole),
                                (double)MAX_SIZE));
    }
    return projection;
}

static int64_t standing_bytes(const Cut *cut) {
    return cut->allocated - cut->bytes[CATEGORY_ACTIVATION] - cut->bytes[CATEGORY_AUTOGRAD_DETAIL] -
           cut->bytes[CATEGORY_AUTOCAST_COPY] - cut->bytes[CATEGORY_TEMPORARY];
}

/* A few small gradients may be all that there will be, as with adapters. */
static Projection project_gradients(const Cut *cut) {
    int64_t parameters = cut->bytes[CATEGORY_PARAMETER];
    if (cut->bytes[CATEGORY_GRADIENT] < parameters / 10) {
        return (Projection){.needed = UNKNOWN};
    }
    return (Projection){PROJECTED_FROM_GRADIENTS,
                        standing_bytes(cut) - cut->bytes[CATEGORY_GRADIENT] + parameters};
}

/* Each line that makes state makes a block for each gradient. */
static Projection project_state(const Cut *cut) {
    const Program *program = cut->program;
    KeyIds lines = {.arena = cut->scratch};
    for (uint32_t i = cut->visit->first_request; i < cut->visit->end_request; i++) {
        if (request_has(program, i, CUE_STATE) &&
            request_at(program->run, i)->size > BLOCK_ALIGNMENT) {
            key_id(&lines, line_of_request(program, i));
        }
    }
    int64_t state = (int64_t)min_size(lines.keys.count, 4) * cut->bytes[CATEGORY_GRADIENT];
    int64_t to_come = state - cut->bytes[CATEGORY_OPTIMIZER_STATE];
    return (Projection){PROJECTED_FROM_STATE, to_come > 0 ? cut->allocated + to_come : UNKNOWN};
}

/* An optimizer that works on all the parameters at once makes a temporary for each gradient. */
static Projection project_temporaries(const Cut *cut) {
    enum { MOST_FOR_ONE_PARAMETER = 2 };
    bool is_foreach = stack_runs_through(cut->account->attribution, cut->failure->stack,
                                         "torch/optim/", "_multi_tensor");
    int64_t count = 0;
    int64_t made = 0;
    for (uint32_t i = cut->visit->first_request; i < cut->visit->end_request; i++) {
        const Request *request = request_at(cut->program->run, i);
        if (request->stack == cut->failure->stack &&
            is_allocated_at(request, cut->failure->moment) &&
            request_has(cut->program, i, CUE_TORCH_OPTIMIZER)) {
            count++;
            made += block_of(cut->program->run, i).size;
        }
    }
    return (Projection){PROJECTED_FROM_TEMPORARIES,
                        is_foreach || count > MOST_FOR_ONE_PARAMETER
                            ? cut->allocated - made + cut->bytes[CATEGORY_GRADIENT]
                            : UNKNOWN};
}

Projection project_first_step(Arena *scratch, const Account *account, size_t failure) {
    const Program *program = account->program;
    Cut cut = {scratch, account, program, &program->run->workload.failures.items[failure],
               visit_at(program, program->failure_visits[failure])};
    take_stock(&cut);
    switch (cut.visit->phase) {
    case PHASE_FORWARD:
        return project_layers(&cut);
    case PHASE_BACKWARD:
        return project_gradients(&cut);
    case PHASE_OPTIMIZER:
        return stack_has(program->cues, cut.failure->stack, CUE_STATE) ? project_state(&cut)
                                                                       : project_temporaries(&cut);
    default:
        return (Projection){.needed = UNKNOWN};
    }
}
