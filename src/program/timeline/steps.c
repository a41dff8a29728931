/* A step is one round of the main loop, however many micro-batches or optimizers it holds. Places
 * alone cannot always show that, since one line may serve them all. */
#include "program/timeline/reading.h"
#include "program/timeline/roles.h"

/* What one round does to the weights. */
typedef struct {
    int64_t gradient_bytes;
    int64_t state_bytes;  /* that an optimizer made */
    uint32_t first_place; /* of the visits since the round before */
} Turn;

static int64_t bytes_of_gradients(const Program *program, const Visit *backward, Moment until) {
    int64_t bytes = 0;
    for (uint32_t i = backward->first_request; i < backward->end_request; i++) {
        const Request *request = request_at(program->run, i);
        if (is_traced(request) && request->freed > until && !is_workspace(program, i)) {
            bytes += request->size;
        }
    }
    return bytes;
}

static int64_t bytes_of_state(const Program *program, const Visit *update) {
    int64_t bytes = 0;
    for (uint32_t i = update->first_request; i < update->end_request; i++) {
        bytes += request_has(program, i, CUE_STATE) ? request_at(program->run, i)->size : 0;
    }
    return bytes;
}

static Turn *find_turns(Arena *arena, const Program *program, const Loop *loop, VisitRange visits) {
    Turn *turns = NEW_ARRAY(arena, Turn, loop->rounds.count);
    size_t round = 0;
    turns[0].first_place = NO_INDEX;
    for (uint32_t i = visits.first; i < visits.end; i++) {
        const Visit *visit = visit_at(program, i);
        if (visit->moments.first > loop->rounds.items[round].last) {
            if (++round == loop->rounds.count) {
                break;
            }
            turns[round].first_place = visit->place;
        }
        if (visit->phase == PHASE_BACKWARD) {
            turns[round].gradient_bytes += bytes_of_gradients(program, visit, visit->moments.last);
        } else if (visit->phase == PHASE_OPTIMIZER) {
            turns[round].state_bytes += bytes_of_state(program, visit);
        }
    }
    return turns;
}

/* The last round is left out, since the recording may cut it short. */
static bool gradients_repeat(const Turn *turns, size_t count, size_t period) {
    for (size_t i = period; i + 1 < count; i++) {
        if (turns[i].gradient_bytes != turns[i - period].gradient_bytes) {
            return false;
        }
    }
    return turns[0].gradient_bytes > 0;
}

/* Tasks that take turns at one model share most of their state, so later ones make little. */
static bool each_makes_its_state(const Turn *turns, size_t count, size_t period) {
    for (size_t i = 0; i < count; i++) {
        if (i < period ? turns[i].state_bytes < max_i64(turns[i].gradient_bytes, 1)
                       : turns[i].state_bytes > 0) {
            return false;
        }
    }
    return true;
}

/* Whether the models differ, and a line of an outer loop comes before each series of them. */
static bool share_an_outer_line(const Turn *turns, size_t count, size_t period) {
    for (size_t i = 1; i < count; i++) {
        if ((turns[i].first_place == turns[period].first_place) != (i % period == 0)) {
            return false;
        }
    }
    return turns[0].gradient_bytes != turns[1].gradient_bytes;
}

static size_t count_optimizers_in_turn(Arena *arena, const Program *program, const Loop *loop,
                                       VisitRange visits) {
    size_t count = loop->rounds.count;
    const Turn *turns = find_turns(arena, program, loop, visits);
    for (size_t period = 2; period <= MOST_OPTIMIZERS_IN_TURN && 2 * period <= count; period++) {
        if (gradients_repeat(turns, count, period) && (each_makes_its_state(turns, count, period) ||
                                                       share_an_outer_line(turns, count, period))) {
            return period;
        }
    }
    return 1;
}

static bool is_known_to_await_update(const Program *program) {
    const ProgramFacts *facts = &program->recording->snapshot->facts;
    return (facts->optimizers.count > 0 && facts->optimizers.items[0].has_stepped != ANSWER_YES) ||
           uses_framework(program->cues->frameworks, FRAMEWORK_TRAINER) ||
           uses_framework(program->cues->frameworks, FRAMEWORK_LIGHTNING);
}

/* Whether an OOM came while gradients were still being added up for the first update. */
static bool are_all_micro_batches(const Program *program, const Loop *loop, VisitRange visits) {
    const Visit *first_backward = NULL;
    const Visit *cut = NULL;
    for (uint32_t i = visits.first; i < visits.end; i++) {
        const Visit *visit = visit_at(program, i);
        if (visit->phase == PHASE_BACKWARD && visit->trains) {
            return false;
        }
        first_backward = first_backward || visit->phase != PHASE_BACKWARD ? first_backward : visit;
        cut = visit->is_cut ? visit : cut;
    }
    return cut && first_backward && !first_backward->is_cut &&
           bytes_of_gradients(program, first_backward, cut->moments.last) > 0 &&
           (loop->rounds.count <= MOST_UNSEEN_MICRO_BATCHES || is_known_to_await_update(program));
}

void join_rounds_of_a_step(Arena *arena, const Program *program, Loop *loop, VisitRange visits) {
    if (loop->kind != LOOP_TRAINING || loop->rounds.count < 2) {
        return;
    }
    Arena *scratch = arena_new(arena);
    size_t count = loop->rounds.count;
    size_t per_step = are_all_micro_batches(program, loop, visits)
                          ? count
                          : count_optimizers_in_turn(scratch, program, loop, visits);
    arena_free(scratch);
    Window *rounds = loop->rounds.items;
    loop->rounds.count = 0;
    for (size_t first = 0; first < count; first += per_step) {
        size_t last = min_size(first + per_step, count) - 1;
        rounds[loop->rounds.count++] = (Window){rounds[first].first, rounds[last].last};
    }
}
