#include "program/categories.h"

/* How an allocation ends. Several can hold at once. */
enum {
    ANY_FATE = 0,
    FREED_BY_ZERO_GRAD = 1,
    FREED_IN_BACKWARD = 2,
    OUTLIVES_ITS_PHASE = 4,
    FREED_AT_ONCE = 8,
    FATE_COMBINATIONS = 16,
};

enum { ANY_PHASE = -1, PHASE_COUNT = PHASE_CLOSURE + 1, EVENTS_AT_ONCE = 4 };

/* The first row that fits applies; an allocation that fits none is unknown. */
static const struct {
    int made_in;
    int fate;
    Category category;
} rules[] = {
    {PHASE_WORKSPACE, ANY_FATE, CATEGORY_UNKNOWN},
    {ANY_PHASE, FREED_BY_ZERO_GRAD, CATEGORY_GRADIENT},
    {PHASE_OPTIMIZER, OUTLIVES_ITS_PHASE, CATEGORY_OPTIMIZER_STATE},
    {PHASE_OPTIMIZER, ANY_FATE, CATEGORY_TEMPORARY},
    {PHASE_BACKWARD, OUTLIVES_ITS_PHASE, CATEGORY_GRADIENT},
    {PHASE_BACKWARD, ANY_FATE, CATEGORY_AUTOGRAD_DETAIL},
    {PHASE_RECOMPUTE, ANY_FATE, CATEGORY_ACTIVATION},
    {PHASE_FORWARD, OUTLIVES_ITS_PHASE, CATEGORY_ACTIVATION},
    {PHASE_FORWARD, ANY_FATE, CATEGORY_TEMPORARY},
    {PHASE_MODEL_SETUP, OUTLIVES_ITS_PHASE, CATEGORY_PARAMETER},
    {PHASE_MODEL_SETUP, ANY_FATE, CATEGORY_TEMPORARY},
    {PHASE_DATA, ANY_FATE, CATEGORY_INPUT},
    {PHASE_OTHER, FREED_IN_BACKWARD, CATEGORY_ACTIVATION},
    {PHASE_OTHER, FREED_AT_ONCE, CATEGORY_TEMPORARY},
};

typedef struct {
    const Recording *recording;
    const uint8_t *phases;
    bool trace_has_stacks;
    uint8_t verdicts[PHASE_COUNT][FATE_COMBINATIONS];
} Inference;

static Category apply_rules(int phase, int fate) {
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        bool phase_fits = rules[i].made_in == ANY_PHASE || rules[i].made_in == phase;
        if (phase_fits && (rules[i].fate & fate) == rules[i].fate) {
            return rules[i].category;
        }
    }
    return CATEGORY_UNKNOWN;
}

static bool trace_has_stacks(const Recording *recording) {
    const Trace *trace = &recording->device->events;
    for (size_t i = 0; i < trace->kinds.count; i++) {
        if (trace->kinds.items[i].stack != 0) {
            return true;
        }
    }
    return false;
}

static Phase phase_of(const Inference *inference, StackId stack, bool is_traced) {
    bool says_nothing = stack == 0 && !(is_traced && inference->trace_has_stacks);
    return says_nothing ? PHASE_OTHER : inference->phases[stack];
}

/* Recomputation and workspaces come and go inside another phase without ending it. */
static bool interrupts(Phase phase) {
    return phase != PHASE_RECOMPUTE && phase != PHASE_WORKSPACE;
}

static int fate_of(const Inference *inference, const Request *allocation, Phase phase,
                   Moment phase_end) {
    if (allocation->freed == START || allocation->freed >= inference->recording->run.workload.end) {
        return OUTLIVES_ITS_PHASE;
    }
    Phase freeing = phase_of(inference, freeing_stack(inference->recording, allocation), true);
    int fate = ANY_FATE;
    if (freeing == PHASE_ZERO_GRAD) {
        fate |= FREED_BY_ZERO_GRAD;
    }
    if (freeing == PHASE_BACKWARD) {
        fate |= FREED_IN_BACKWARD;
    }
    if (allocation->older || allocation->freed >= phase_end ||
        (freeing != phase && interrupts(freeing))) {
        fate |= OUTLIVES_ITS_PHASE;
    } else if (allocation->freed - allocation->born <= EVENTS_AT_ONCE) {
        fate |= FREED_AT_ONCE;
    }
    return fate;
}

/* Goes backwards, so that the start of the next phase is always at hand. */
static void infer(Inference *inference, uint8_t *categories) {
    const RequestVec *allocations = &inference->recording->run.workload.requests;
    Phase later_phase = PHASE_OTHER;
    Moment later_birth = NEVER;
    Moment phase_end = NEVER;
    for (size_t i = allocations->count; i-- > 0;) {
        const Request *allocation = &allocations->items[i];
        bool is_traced = !allocation->older && !allocation->is_amount;
        Phase phase = phase_of(inference, allocation->stack, is_traced);
        if (is_traced && interrupts(phase)) {
            phase_end = phase == later_phase ? phase_end : later_birth;
            later_phase = phase;
            later_birth = allocation->born;
        }
        categories[i] =
            inference->verdicts[phase][fate_of(inference, allocation, phase, phase_end)];
    }
}

bool categories_are_inferred(const Snapshot *snapshot) {
    return !snapshot->tells.categories;
}

uint8_t *categorise(Arena *arena, const Recording *recording, const uint8_t *phases,
                    const uint8_t *user_of_stack) {
    const Snapshot *snapshot = recording->snapshot;
    uint8_t *categories = NEW_ARRAY(arena, uint8_t, recording->run.workload.requests.count);
    bool is_inferred = categories_are_inferred(snapshot);
    if (is_inferred) {
        Inference inference = {recording, phases, .trace_has_stacks = trace_has_stacks(recording)};
        for (int phase = 0; phase < PHASE_COUNT; phase++) {
            for (int fate = 0; fate < FATE_COMBINATIONS; fate++) {
                inference.verdicts[phase][fate] = (uint8_t)apply_rules(phase, fate);
            }
        }
        infer(&inference, categories);
    }
    for (size_t i = 0; i < recording->run.workload.requests.count; i++) {
        const Request *allocation = &recording->run.workload.requests.items[i];
        if (user_of_stack[allocation->stack] != NO_USER_CATEGORY) {
            categories[i] = user_of_stack[allocation->stack];
        } else if (!is_inferred) {
            categories[i] = (uint8_t)context_of(&snapshot->symbols, allocation->context)->category;
        }
    }
    return categories;
}

NamedBytesVec category_totals(Arena *arena, const Run *run, const uint8_t *categories,
                              const UserCategories *user, Moment moment) {
    int64_t bytes[MAX_CATEGORIES] = {0};
    for (size_t i = 0; i < request_count(run); i++) {
        if (is_allocated_at(request_at(run, i), moment)) {
            bytes[categories[i]] += block_of(run, i).size;
        }
    }
    NamedBytesVec totals = {0};
    for (size_t category = 0; category < CATEGORY_COUNT + user->names.count; category++) {
        VEC_PUSH(arena, &totals, (NamedBytes){category_name_in(user, category), bytes[category]});
    }
    return totals;
}
