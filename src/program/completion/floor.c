#include "program/completion/floor.h"

/* Older blocks of unknown purpose may be weights or state, so more than this part is too much. */
enum { MOST_UNEXPLAINED_FRACTION = 20 };

typedef struct {
    Moment gradients; /* the end of the last backward pass that an update followed; or NEVER */
    Moment state;     /* the end of that update, where it shows */
} FullestMoments;

static FullestMoments fullest_moments(const Program *program) {
    Moment update = START;
    for (size_t i = program->visits.count; i-- > 0;) {
        const Visit *visit = visit_at(program, i);
        if (visit->phase == PHASE_OPTIMIZER && update == START) {
            update = visit->is_cut ? NEVER : visit->moments.last;
        }
        if (visit->phase == PHASE_BACKWARD && visit->trains && !visit->is_cut) {
            if (update != NEVER) {
                return (FullestMoments){visit->moments.last,
                                        (Moment)max_i64(update, visit->moments.last)};
            }
            update = START;
        }
    }
    return (FullestMoments){NEVER};
}

Floor floor_of(const Account *recorded, const Completion *completion) {
    const Account *account = completion ? &completion->account : recorded;
    const Run *run = account->program->run;
    FullestMoments moments = fullest_moments(account->program);
    int64_t bytes[CATEGORY_COUNT] = {0};
    for (uint32_t i = NO_INDEX; moments.gradients != NEVER &&
                                next_active(run, (Window){moments.gradients, moments.state}, &i);) {
        Category category = account->tensors.categories[i];
        const Request *request = request_at(run, i);
        if (is_allocated_at(request, category == CATEGORY_OPTIMIZER_STATE ? moments.state
                                                                          : moments.gradients) &&
            (category != CATEGORY_UNKNOWN || request->older) &&
            !request_has(account->program, i, CUE_GATHER)) {
            bytes[category] += block_of(run, i).size;
        }
    }
    Floor floor = {UNKNOWN, bytes[CATEGORY_PARAMETER], bytes[CATEGORY_GRADIENT],
                   bytes[CATEGORY_OPTIMIZER_STATE]};
    int64_t total = floor.weights + floor.gradients + floor.state;
    bool lacks_state = completion && completion->is_first_step &&
                       completion->basis == COMPLETED_IN_PART && floor.state == 0;
    if (floor.weights > 0 && floor.gradients + floor.state > 0 && !lacks_state &&
        bytes[CATEGORY_UNKNOWN] <= total / MOST_UNEXPLAINED_FRACTION) {
        floor.total = total;
    }
    return floor;
}
