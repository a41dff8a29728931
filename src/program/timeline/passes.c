/* A pass that is sent backward begins with the first visit whose blocks that backward pass frees.
 * Any other is one call of the model, with the loss functions that follow it. */
#include "program/timeline/reading.h"

static bool may_lie_within_pass(const Visit *visit) {
    return visit->phase != PHASE_BACKWARD && visit->phase != PHASE_OPTIMIZER;
}

/* Returns the pass's first visit, or NO_INDEX if the trace has nothing of it. */
static uint32_t start_of_trained_pass(const Program *program, uint32_t backward) {
    uint32_t first_used_call = NO_INDEX;
    uint32_t last_call = NO_INDEX;
    uint32_t first_used = NO_INDEX;
    for (uint32_t i = backward; i-- > 0 && may_lie_within_pass(visit_at(program, i));) {
        const Visit *visit = visit_at(program, i);
        if (visit->phase == PHASE_FORWARD) {
            first_used_call = visit->trains ? i : first_used_call;
            last_call = last_call == NO_INDEX ? i : last_call;
        } else if (visit->phase == PHASE_OTHER && visit->trains) {
            first_used = i;
        }
    }
    return first_used_call != NO_INDEX ? first_used_call
           : last_call != NO_INDEX     ? last_call
                                       : first_used;
}

static bool is_loss(const Program *program, const Visit *visit) {
    if (visit->phase != PHASE_OTHER) {
        return false;
    }
    /* A line that an OOM cut short may not have got as far as any block. */
    return visit->is_cut || (visit->first_request < visit->end_request &&
                             request_has(program, visit->end_request - 1, CUE_FUNCTIONAL));
}

static void add_pass(Arena *arena, Program *program, Pass pass) {
    for (uint32_t i = pass.first_visit; i < pass.end_visit; i++) {
        program->visits.items[i].is_in_pass = true;
    }
    VEC_PUSH(arena, &program->passes, pass);
}

typedef struct {
    Arena *arena;
    Program *program;
    uint8_t *trains_at; /* by place: an Answer, going by its last whole pass */
} PassScan;

/* Whether the program met an OOM before it called the model at this place again. */
static bool ends_in_oom(PassScan *scan, uint32_t index) {
    const Program *program = scan->program;
    size_t end = min_size((size_t)index + MOST_VISITS_OF_A_PASS, program->visits.count);
    for (size_t i = index; i < end; i++) {
        const Visit *visit = visit_at(program, i);
        if (i > index &&
            (visit->place == visit_at(program, index)->place || !may_lie_within_pass(visit))) {
            return false;
        }
        if (visit->is_cut) {
            return true;
        }
    }
    return false;
}

static void add_lone_calls(PassScan *scan, uint32_t from, uint32_t to) {
    Program *program = scan->program;
    for (uint32_t i = from; i < to; i++) {
        const Visit *visit = visit_at(program, i);
        if (visit->phase != PHASE_FORWARD) {
            continue;
        }
        Pass pass = {i, i + 1, NO_INDEX, answer_of(visit->trains)};
        while (pass.end_visit < to && is_loss(program, visit_at(program, pass.end_visit))) {
            pass.end_visit++;
        }
        if (!visit->trains && ends_in_oom(scan, i)) {
            pass.trains = scan->trains_at[visit->place];
        }
        scan->trains_at[visit->place] = pass.trains;
        add_pass(scan->arena, program, pass);
    }
}

void find_passes(Arena *arena, Program *program) {
    Arena *scratch = arena_new(arena);
    PassScan scan = {arena, program, NEW_ARRAY(scratch, uint8_t, program->place_count)};
    uint32_t done = 0;
    for (uint32_t i = 0; i < program->visits.count; i++) {
        uint32_t first = visit_at(program, i)->phase == PHASE_BACKWARD
                             ? start_of_trained_pass(program, i)
                             : NO_INDEX;
        if (first == NO_INDEX) {
            continue;
        }
        add_lone_calls(&scan, done, first);
        add_pass(arena, program, (Pass){first, i, i, ANSWER_YES});
        for (done = first; done < i; done++) {
            const Visit *visit = visit_at(program, done);
            bool trains = visit->trains || done == first || visit_at(program, i)->is_cut;
            scan.trains_at[visit->place] = answer_of(trains);
        }
    }
    add_lone_calls(&scan, done, (uint32_t)program->visits.count);
    arena_free(scratch);
}
