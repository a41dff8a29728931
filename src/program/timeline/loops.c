/* Places that recur, and whatever lies between their visits, make up a loop. Its marker is a
 * place that comes once in each round, and its header the place at which a round begins. */
#include "program/timeline/reading.h"

/* What is known of a place within its loop. */
typedef struct {
    uint32_t first; /* visits */
    uint32_t last;
    uint32_t count;            /* of those that recur */
    uint32_t last_model_visit; /* how many of those preceded its last, plus one */
    uint32_t updates;          /* of a backward pass: how often the weights were updated after it */
    uint32_t last_update;
    uint32_t stretches; /* between markers, in which it is visited */
    uint32_t last_stretch;
    /* The most frequent place's visits since this one's last, and the fewest such. */
    uint32_t inner_seen;
    uint32_t fewest_inner;
} PlaceCounts;

typedef struct {
    Arena *arena;
    Program *program;
    PlaceCounts *places;
    uint32_t first; /* the visits of the loop at hand */
    uint32_t end;
    bool runs_model;
    bool has_backward;
} LoopScan;

static bool can_loop(const Visit *visit) {
    return visit->phase != PHASE_SETUP;
}

static bool is_model_visit(const Visit *visit) {
    return visit->phase == PHASE_FORWARD || visit->phase == PHASE_BACKWARD;
}

static PlaceCounts *place_of(const LoopScan *scan, uint32_t visit) {
    return &scan->places[visit_at(scan->program, visit)->place];
}

/* `model(x.cuda()).sum()` is at one place before the call and after it, and runs only once. */
static bool finishes_line_of_call(const LoopScan *scan, uint32_t index) {
    const Visit *visit = visit_at(scan->program, index);
    if (index < scan->first + 2 || index + 1 == scan->end || is_model_visit(visit)) {
        return false;
    }
    const Visit *call = visit - 1;
    bool is_inner_loop =
        visit[1].place == call->place || (index > scan->first + 2 && call[-2].place == call->place);
    return call->phase == PHASE_FORWARD && call[-1].place == visit->place && !is_inner_loop;
}

/* A loop over parameters or layers stays between two runs of the model, so a place counts only once
 * in each such stretch. */
static void count_recurrences(LoopScan *scan) {
    uint32_t beat = 1;
    for (uint32_t i = scan->first; i < scan->end; i++) {
        Visit *visit = &scan->program->visits.items[i];
        PlaceCounts *place = place_of(scan, i);
        beat += is_model_visit(visit) || !scan->runs_model;
        visit->recurs = place->last_model_visit != beat && !finishes_line_of_call(scan, i);
        place->last_model_visit = beat;
        place->count += visit->recurs && can_loop(visit);
        if (visit->phase == PHASE_BACKWARD && visit->trains) {
            place->updates++;
            place->last_update = i;
        }
    }
}

/* Picks the rarest update that still comes in every round, as a GAN's generator's does. An update
 * that is made only now and then is told by the others that follow its last. */
static uint32_t training_marker(const LoopScan *scan) {
    uint32_t last_update = NO_INDEX;
    uint32_t most = 0;
    for (uint32_t i = scan->first; i < scan->end; i++) {
        const Visit *visit = visit_at(scan->program, i);
        last_update = visit->phase == PHASE_BACKWARD && visit->trains ? i : last_update;
        most = place_of(scan, i)->updates > most ? place_of(scan, i)->updates : most;
    }
    uint32_t marker = NO_INDEX;
    uint32_t fewest = UINT32_MAX;
    for (uint32_t i = scan->first; i < scan->end; i++) {
        const PlaceCounts *place = place_of(scan, i);
        bool is_regular =
            place->updates == most || (place->updates > 1 && place->last_update == last_update);
        if (place->updates > 0 && is_regular && place->updates <= fewest) {
            marker = visit_at(scan->program, i)->place;
            fewest = place->updates;
        }
    }
    return marker;
}

static uint32_t most_frequent_place(const LoopScan *scan, bool of_backward) {
    uint32_t best = NO_INDEX;
    for (uint32_t i = scan->first; i < scan->end; i++) {
        const Visit *visit = visit_at(scan->program, i);
        bool may = of_backward ? visit->phase == PHASE_BACKWARD
                               : is_model_visit(visit) || !scan->runs_model;
        if (may && (best == NO_INDEX || place_of(scan, i)->count > scan->places[best].count)) {
            best = visit->place;
        }
    }
    return best;
}

static void measure_groups(LoopScan *scan, uint32_t inner) {
    uint32_t seen = 0;
    for (uint32_t i = scan->first; i < scan->end; i++) {
        const Visit *visit = visit_at(scan->program, i);
        PlaceCounts *place = place_of(scan, i);
        seen += visit->recurs && visit->place == inner;
        if (visit->recurs && i == place->first) {
            place->fewest_inner = UINT32_MAX;
        } else if (visit->recurs && seen - place->inner_seen < place->fewest_inner) {
            place->fewest_inner = seen - place->inner_seen;
        }
        place->inner_seen = visit->recurs ? seen : place->inner_seen;
    }
}

/* A line of an outer loop comes before the inner loop's first round or after its last, and has
 * several of those between its own. A line that runs only now and then has neither for sure. */
static uint32_t outermost_marker(LoopScan *scan) {
    uint32_t marker = most_frequent_place(scan, false);
    const PlaceCounts *inner = &scan->places[marker];
    measure_groups(scan, marker);
    for (uint32_t i = scan->first; i < scan->end; i++) {
        const PlaceCounts *place = place_of(scan, i);
        bool frames_inner = place->first < inner->first || place->last > inner->last;
        if (place->count >= 2 && frames_inner && place->fewest_inner >= 2 &&
            place->count < scan->places[marker].count) {
            marker = visit_at(scan->program, i)->place;
        }
    }
    return marker;
}

typedef struct {
    uint32_t place;
    bool needs_update;
} Marker;

static bool is_marker(const Visit *visit, Marker marker) {
    return visit->place == marker.place && (marker.needs_update ? visit->trains : visit->recurs);
}

/* Returns the number of markers. */
static uint32_t count_stretches(LoopScan *scan, Marker marker) {
    uint32_t stretch = 1;
    for (uint32_t i = scan->first; i < scan->end; i++) {
        PlaceCounts *place = place_of(scan, i);
        place->stretches += place->last_stretch != stretch;
        place->last_stretch = stretch;
        stretch += is_marker(visit_at(scan->program, i), marker);
    }
    return stretch - 1;
}

static bool is_in_every_round(const LoopScan *scan, uint32_t visit, uint32_t markers) {
    uint32_t stretches = place_of(scan, visit)->stretches;
    return can_loop(visit_at(scan->program, visit)) && is_in_nearly_all(stretches, markers) &&
           stretches >= (markers > 1 ? 2 : 1);
}

static uint32_t find_header(const LoopScan *scan, Marker marker, uint32_t markers) {
    for (uint32_t i = scan->first; i < scan->end; i++) {
        const Visit *visit = visit_at(scan->program, i);
        bool may_begin = visit->phase != PHASE_BACKWARD && visit->phase != PHASE_OPTIMIZER;
        if (may_begin && is_in_every_round(scan, i, markers)) {
            return visit->place;
        }
    }
    return marker.place;
}

/* One loop may serve for training and validation, so that the last validation looks like a step
 * that has not ended. It calls the model at one place again and again, for no backward pass. */
static bool only_evaluates(const LoopScan *scan, Window round) {
    uint32_t first_call = NO_INDEX;
    bool repeats = false;
    for (uint32_t i = visit_of_moment(scan->program, round.first); i < scan->end; i++) {
        const Visit *visit = visit_at(scan->program, i);
        if (visit->phase == PHASE_BACKWARD || visit->is_cut) {
            return false;
        }
        if (visit->phase == PHASE_FORWARD) {
            repeats |= visit->place == first_call;
            first_call = first_call == NO_INDEX ? visit->place : first_call;
        }
    }
    return scan->has_backward && repeats;
}

static void cut_into_rounds(LoopScan *scan, Loop *loop, Marker marker) {
    uint32_t markers = count_stretches(scan, marker);
    uint32_t header = find_header(scan, marker, markers);
    bool is_complete = true;
    bool has_worked = true;
    for (uint32_t i = scan->first; i < scan->end; i++) {
        const Visit *visit = visit_at(scan->program, i);
        if (is_complete && visit->place == header) {
            VEC_PUSH(scan->arena, &loop->rounds, visit->moments);
            is_complete = has_worked = false;
        }
        if (loop->rounds.count > 0 &&
            (!is_complete || visit->is_cut || visit->phase == PHASE_OPTIMIZER ||
             is_in_every_round(scan, i, markers))) {
            VEC_LAST(&loop->rounds).last = visit->moments.last;
        }
        is_complete |= loop->rounds.count > 0 && is_marker(visit, marker);
        has_worked |= is_model_visit(visit) || visit->is_cut || is_complete;
    }
    /* A batch that was fetched ahead, or a last zero_grad(), is no round. */
    if (!has_worked || (!is_complete && only_evaluates(scan, VEC_LAST(&loop->rounds)))) {
        loop->rounds.count--;
    }
}

static Marker choose_marker(LoopScan *scan) {
    if (!scan->has_backward) {
        return (Marker){outermost_marker(scan), false};
    }
    uint32_t place = training_marker(scan);
    uint32_t backward = most_frequent_place(scan, true);
    /* An optimizer that shows only when it first makes its state says nothing of later rounds. */
    bool says_little =
        place == NO_INDEX || (scan->places[place].updates == 1 &&
                              scan->places[place].last_update == scan->places[place].first &&
                              scan->places[backward].count > 1);
    return says_little ? (Marker){backward, false} : (Marker){place, true};
}

/* With no model to go by, a place counts once in each round. */
static void recur_by_rounds(LoopScan *scan, const Loop *loop) {
    for (uint32_t i = scan->first; i < scan->end; i++) {
        place_of(scan, i)->last_model_visit = 0;
    }
    for (uint32_t i = scan->first; i < scan->end; i++) {
        Visit *visit = &scan->program->visits.items[i];
        uint32_t beat = round_of_moment(loop, visit->moments.first) + 1;
        visit->recurs = can_loop(visit) && place_of(scan, i)->last_model_visit != beat;
        place_of(scan, i)->last_model_visit = beat;
    }
}

static void add_loop(LoopScan *scan) {
    Program *program = scan->program;
    VisitRange visits = {scan->first, scan->end};
    scan->runs_model = scan->has_backward = false;
    Loop loop = {.horizon = scan->end < program->visits.count
                                ? visit_at(program, scan->end)->moments.first - 1
                                : program->run->workload.end};
    for (uint32_t i = scan->first; i < scan->end; i++) {
        Visit *visit = &program->visits.items[i];
        visit->loop = (uint32_t)program->loops.count;
        scan->runs_model |= is_model_visit(visit);
        scan->has_backward |= visit->phase == PHASE_BACKWARD;
        loop.builds_models |= visit->phase == PHASE_SETUP;
        loop.lengthens |= program->trends[visit->place] != TREND_STEADY;
    }
    loop.kind = scan->has_backward                                             ? LOOP_TRAINING
                : scan->runs_model || visits_have(program, visits, CUE_MATMUL) ? LOOP_COMPUTING
                                                                               : LOOP_PLAIN;
    count_recurrences(scan);
    cut_into_rounds(scan, &loop, choose_marker(scan));
    join_rounds_of_a_step(scan->arena, program, &loop, visits);
    if (!scan->runs_model) {
        recur_by_rounds(scan, &loop);
    }
    uint32_t busiest = most_frequent_place(scan, false);
    if (is_false_loop(scan->arena, program, &loop, visits, scan->places[busiest].count)) {
        loop.rounds.count = 0;
    }
    VEC_PUSH(scan->arena, &program->loops, loop);
}

/* A lone step of training is a loop of one round. It reaches from its data to its update. */
static void add_lone_step(Arena *arena, Program *program) {
    const Pass *trained = NULL;
    for (size_t i = 0; i < program->passes.count; i++) {
        if (program->passes.items[i].backward != NO_INDEX) {
            if (trained) {
                return;
            }
            trained = &program->passes.items[i];
        }
    }
    if (!trained) {
        return;
    }
    uint32_t last = trained->backward;
    for (uint32_t i = last; i < program->visits.count; i++) {
        last = visit_at(program, i)->phase >= PHASE_OPTIMIZER ? i : last;
    }
    Window round = {pass_moments(program, trained).first, visit_at(program, last)->moments.last};
    Loop *loop = NEW(arena, Loop);
    *loop = (Loop){LOOP_TRAINING, .horizon = round.last};
    VEC_PUSH(arena, &loop->rounds, round);
    program->main_loop = loop;
}

static void choose_main_loop(Arena *arena, Program *program) {
    for (size_t i = 0; i < program->loops.count; i++) {
        const Loop *loop = &program->loops.items[i];
        const Loop *best = program->main_loop;
        bool is_better = !best || loop->kind > best->kind ||
                         (loop->kind == best->kind && loop->rounds.count > best->rounds.count);
        if (is_better && loop->rounds.count > 0) {
            program->main_loop = loop;
        }
    }
    if (!program->main_loop || program->main_loop->kind == LOOP_PLAIN) {
        add_lone_step(arena, program);
    }
}

void find_loops(Arena *arena, Program *program) {
    Arena *scratch = arena_new(arena);
    LoopScan scan = {arena, program, NEW_ARRAY(scratch, PlaceCounts, program->place_count)};
    uint32_t count = (uint32_t)program->visits.count;
    for (uint32_t i = count; i-- > 0;) {
        PlaceCounts *place = place_of(&scan, i);
        place->last = place->last > i ? place->last : i;
        place->first = i;
    }
    for (; scan.first < count; scan.first = scan.end) {
        scan.end = scan.first + 1;
        for (uint32_t i = scan.first; i < scan.end; i++) {
            if (can_loop(visit_at(program, i)) && place_of(&scan, i)->last >= scan.end) {
                scan.end = place_of(&scan, i)->last + 1;
            }
        }
        if (scan.end - scan.first > 1) {
            add_loop(&scan);
        }
    }
    choose_main_loop(arena, program);
    arena_free(scratch);
}
