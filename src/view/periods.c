#include "view/periods.h"

static const struct {
    const char *name;
    Category category;
} kinds[PERIOD_KIND_COUNT] = {
    [PERIOD_STEP] = {"step", CATEGORY_UNKNOWN},
    [PERIOD_ROUND] = {"round", CATEGORY_UNKNOWN},
    [PERIOD_SETUP] = {"setup", CATEGORY_UNKNOWN},
    [PERIOD_DATA] = {"data", CATEGORY_UNKNOWN},
    [PERIOD_FORWARD] = {"forward", CATEGORY_ACTIVATION},
    [PERIOD_BACKWARD] = {"backward", CATEGORY_GRADIENT},
    [PERIOD_OPTIMIZER] = {"optimizer", CATEGORY_OPTIMIZER_STATE},
    [PERIOD_ZERO_GRAD] = {"zero_grad", CATEGORY_UNKNOWN},
};

const char *period_name(PeriodKind kind) {
    return kinds[kind].name;
}

Category period_category(PeriodKind kind) {
    return kinds[kind].category;
}

/* The events under study that a stretch has. It may be none. What follows a fatal OOM is teardown,
 * and belongs to no step or phase. */
static Window events_studied(const DeviceStudy *device, const Oom *crash, Window moments) {
    return (Window){(Moment)max_i64(moments.first, device->window.first + 1),
                    (Moment)min_i64(moments.last, crash ? crash->event : study_last_event(device))};
}

static void add_rounds(Arena *arena, const DeviceStudy *device, const Loop *loop,
                       PeriodVec *steps) {
    PeriodKind kind = loop == device->program->main_loop ? PERIOD_STEP : PERIOD_ROUND;
    const Oom *crash = device_crash(device->summary);
    for (uint32_t round = 0; round < loop->rounds.count; round++) {
        Window moments = events_studied(device, crash, loop->rounds.items[round]);
        if (moments.first <= moments.last) {
            VEC_PUSH(arena, steps, (Period){moments, kind, round + 1});
        }
    }
}

/* Any other loop is mostly the building of the model's layers, or lies within a lone step. */
static bool is_shown_beside(const Loop *loop, const Loop *main_loop) {
    return loop->kind != LOOP_PLAIN && loop->rounds.count > 0 &&
           (VEC_LAST(&loop->rounds).last < main_loop->rounds.items[0].first ||
            loop->rounds.items[0].first > VEC_LAST(&main_loop->rounds).last);
}

static int period_order(const void *left, const void *right) {
    return ORDER(((const Period *)left)->moments.first, ((const Period *)right)->moments.first);
}

PeriodVec step_periods(Arena *arena, const DeviceStudy *device) {
    const Program *program = device->program;
    PeriodVec steps = {0};
    if (!program->main_loop || program->main_loop->rounds.count == 0) {
        return steps;
    }
    add_rounds(arena, device, program->main_loop, &steps);
    size_t main_steps = steps.count;
    for (size_t i = 0; i < program->loops.count; i++) {
        if (is_shown_beside(&program->loops.items[i], program->main_loop)) {
            add_rounds(arena, device, &program->loops.items[i], &steps);
        }
    }
    if (steps.count > main_steps) {
        VEC_SORT(&steps, period_order);
    }
    return steps;
}

/* As phase_of_moment() has it. PERIOD_KIND_COUNT for a visit that is in no phase. */
static PeriodKind kind_of_visit(const Visit *visit) {
    switch (visit->is_in_pass ? PHASE_FORWARD : visit->phase) {
    case PHASE_SETUP:
        return PERIOD_SETUP;
    case PHASE_DATA:
        return PERIOD_DATA;
    case PHASE_FORWARD:
        return PERIOD_FORWARD;
    case PHASE_BACKWARD:
        return PERIOD_BACKWARD;
    case PHASE_OPTIMIZER:
        return PERIOD_OPTIMIZER;
    case PHASE_ZERO_GRAD:
        return PERIOD_ZERO_GRAD;
    default:
        return PERIOD_KIND_COUNT;
    }
}

PeriodVec phase_periods(Arena *arena, const DeviceStudy *device) {
    const Program *program = device->program;
    const Oom *crash = device_crash(device->summary);
    PeriodVec phases = {0};
    size_t next_pass = 0;
    PeriodKind open = PERIOD_KIND_COUNT; /* the last period's, while more visits may join it */
    for (size_t i = 0; i < program->visits.count; i++) {
        bool begins_pass =
            next_pass < program->passes.count && program->passes.items[next_pass].first_visit == i;
        next_pass += begins_pass;
        Window moments = events_studied(device, crash, visit_at(program, i)->moments);
        PeriodKind kind =
            moments.first <= moments.last ? kind_of_visit(visit_at(program, i)) : PERIOD_KIND_COUNT;
        if (kind != PERIOD_KIND_COUNT && kind == open && !begins_pass) {
            VEC_LAST(&phases).moments.last = moments.last;
        } else if (kind != PERIOD_KIND_COUNT) {
            VEC_PUSH(arena, &phases, (Period){moments, kind});
        }
        open = kind;
    }
    return phases;
}
