/* Loops that are no steps, though their lines recur and their memory grows. */
#include "program/timeline/reading.h"
#include "program/timeline/roles.h"
#include "program/timeline/shapes.h"

static RequestRange requests_of(const Program *program, VisitRange visits) {
    return (RequestRange){visit_at(program, visits.first)->first_request,
                          visit_at(program, visits.end - 1)->end_request};
}

bool visits_have(const Program *program, VisitRange visits, uint32_t cues) {
    RequestRange range = requests_of(program, visits);
    for (uint32_t i = range.first; i < range.end; i++) {
        if (request_has(program, i, cues)) {
            return true;
        }
    }
    return false;
}

static bool has_model(const Program *program) {
    bool is_built = false;
    for (size_t i = 0; i < program->visits.count && program->passes.count == 0; i++) {
        is_built |= visit_at(program, i)->phase == PHASE_SETUP;
    }
    return is_built || program->passes.count > 0;
}

/* A loop that computes nothing prepares for what follows, or goes through a model's weights or
 * results. It is the program's work only if there is no other, or if it runs until memory is full.
 */
static bool only_fills(const Program *program, VisitRange visits) {
    if (visits.end < program->visits.count ||
        visits_have(program, visits, CUE_CONSTRUCTOR | CUE_PREPARING)) {
        return true;
    }
    return !visit_at(program, visits.end - 1)->is_cut && has_model(program);
}

/* A later backward pass frees what the first round made, so all the rounds are one forward pass. */
static bool is_within_one_pass(const Program *program, const Loop *loop, VisitRange visits) {
    for (uint32_t i = visits.first;
         i < visits.end && visit_at(program, i)->moments.first <= loop->rounds.items[0].last; i++) {
        if (visit_at(program, i)->trains) {
            return true;
        }
    }
    return false;
}

static int64_t count_weights(const Program *program, const Loop *loop, VisitRange visits) {
    bool has_modules = program->passes.count > 0;
    size_t end = min_size(requests_of(program, visits).first, MOST_REQUESTS_OF_SETUP);
    int64_t count = 0;
    for (uint32_t i = 0; i < end; i++) {
        const Request *request = request_at(program->run, i);
        count += is_traced(request) && request->size >= LARGE_PARAMETER &&
                 request->freed > VEC_LAST(&loop->rounds).first && !is_workspace(program, i) &&
                 (!has_modules || program->lives[i].made_in == PHASE_SETUP);
    }
    return count;
}

static int64_t count_uses(const Program *program, RequestRange range) {
    int64_t uses = 0;
    for (uint32_t i = range.first; i < range.end; i++) {
        uses += applies_weight(program, i);
    }
    return uses;
}

/* Counts the large blocks from set-up that divide evenly among the rounds and that the call could
 * use as weights. A size that the call also makes is left out, since it may be an input's. */
static int64_t count_weights_of_rounds(Arena *arena, const Program *program, const Loop *loop,
                                       RequestRange call) {
    SizeCounts sizes = {.ids = {.arena = arena}};
    for (uint32_t i = 0; i < min_size(request_count(program->run), MOST_REQUESTS_OF_SETUP); i++) {
        const Request *request = request_at(program->run, i);
        if ((request->older || program->lives[i].made_in == PHASE_SETUP) &&
            request->size >= LARGE_PARAMETER && request->freed > VEC_LAST(&loop->rounds).first) {
            ++*size_count_of(&sizes, request->size);
        }
    }
    Shapes shapes = shapes_of(arena, program, call);
    int64_t count = 0;
    for (size_t id = 0; id < sizes.counts.count; id++) {
        int64_t size = (int64_t)sizes.ids.keys.items[id];
        if (sizes.counts.items[id] % (int64_t)loop->rounds.count == 0 &&
            size_count(&shapes.inputs, size) == 0 && possible_uses(&shapes, size) > 0) {
            count += sizes.counts.items[id];
        }
    }
    return count;
}

/* Whether there are just enough weights for each round to have its own, as layers do. */
static bool has_weights_for_each_round(Arena *arena, const Program *program, const Loop *loop,
                                       VisitRange visits) {
    int64_t rounds = (int64_t)loop->rounds.count;
    uint32_t end = visits.end;
    while (end > visits.first && visit_at(program, end - 1)->phase != PHASE_FORWARD) {
        end--;
    }
    if (rounds < FEWEST_LAYERS || end == visits.first) {
        return false;
    }
    RequestRange call = requests_of(program, (VisitRange){end - 1, end});
    int64_t uses = count_uses(program, call);
    Arena *scratch = arena_new(arena);
    int64_t weights = count_weights_of_rounds(scratch, program, loop, call);
    arena_free(scratch);
    return weights > 0 && uses >= FEWEST_WEIGHTS_OF_A_LAYER && weights == uses * rounds &&
           count_uses(program, requests_of(program, visits)) / rounds % weights != 0;
}

/* Steps use the same weights again and again, whereas a loop over layers uses each once. */
static bool goes_through_layers(const Program *program, const Loop *loop, VisitRange visits,
                                uint32_t most_visits) {
    RequestRange range = requests_of(program, visits);
    bool follows_training = false;
    for (size_t i = 0; i < program->loops.count; i++) {
        follows_training |= program->loops.items[i].kind == LOOP_TRAINING;
    }
    int64_t weights = follows_training ? 0 : count_weights(program, loop, visits);
    int64_t uses = 0;
    for (uint32_t i = range.first; i < range.end && uses <= weights; i++) {
        uses += applies_weight(program, i);
    }
    if (uses == 0) {
        uses = program->passes.count > 0 ? range.end - range.first : most_visits;
    }
    return uses <= weights;
}

bool is_false_loop(Arena *arena, const Program *program, const Loop *loop, VisitRange visits,
                   uint32_t most_visits) {
    if (loop->kind == LOOP_TRAINING || loop->rounds.count == 0) {
        return false;
    }
    if (loop->kind == LOOP_PLAIN && only_fills(program, visits)) {
        return true;
    }
    return is_within_one_pass(program, loop, visits) ||
           (!loop->lengthens && program->loops.count < MOST_LOOPS_BEFORE_LAYERS &&
            (goes_through_layers(program, loop, visits, most_visits) ||
             has_weights_for_each_round(arena, program, loop, visits)));
}
