/* One walk through the trace. A request at a new place opens a visit; a free only ends or extends
 * one, except that zero_grad() is nothing but frees. */
#include "program/timeline/reading.h"
#include "program/timeline/roles.h"

typedef struct {
    Arena *arena;
    Program *program;
    const StackCues *of_stack;
    Visit *current;  /* NULL once the program has been seen elsewhere */
    uint32_t thread; /* the program's own, which calls the model */
    uint32_t next_request;
    uint32_t last_backward;
    /* A backward pass has no Python frames, so it is known by the place that comes before it. */
    KeyIds backward_places;
} Walk;

static void open_visit(Walk *walk, const StackCues *cues, Moment moment) {
    Program *program = walk->program;
    uint32_t place = cues->place;
    if (cues->phase == PHASE_BACKWARD) {
        size_t before = program->visits.count;
        while (before > 0 && visit_at(program, before - 1)->phase == PHASE_ZERO_GRAD) {
            before--;
        }
        bool has_own_line = cues->thread != 0 && cues->thread == walk->thread;
        uint32_t known_by =
            has_own_line || before == 0 ? place : visit_at(program, before - 1)->place;
        place = program->cues->place_count + key_id(&walk->backward_places, known_by);
        walk->last_backward = (uint32_t)program->visits.count;
    } else if (cues->phase == PHASE_FORWARD || walk->thread == 0) {
        walk->thread = cues->thread;
    }
    VEC_PUSH(walk->arena, &program->visits,
             (Visit){{moment, moment},
                     walk->next_request,
                     walk->next_request,
                     place,
                     NO_INDEX,
                     cues->phase});
    walk->current = &VEC_LAST(&program->visits);
    if (cues->phase >= PHASE_OPTIMIZER && walk->last_backward != NO_INDEX) {
        program->visits.items[walk->last_backward].trains = true;
    }
}

/* Hooks run on the backward pass's thread, and a loader's thread is not the program moving on. */
static bool is_bystander(const Walk *walk, const StackCues *cues) {
    if (!walk->current || walk->thread == 0 || cues->thread == walk->thread ||
        cues->phase == PHASE_FORWARD) {
        return false;
    }
    return walk->current->phase == PHASE_BACKWARD ||
           (walk->current->phase >= PHASE_FORWARD && cues->phase < PHASE_FORWARD);
}

/* One backward pass straight after another shows by its first request, for the loss's own gradient,
 * which is made on the program's thread. */
static bool restarts_backward_pass(const Walk *walk, const StackCues *cues) {
    const Visit *visit = walk->current;
    if (cues->thread == 0 || cues->thread != walk->thread ||
        visit->end_request - visit->first_request < 2) {
        return false;
    }
    return walk->program->recording->snapshot->tells.allocator &&
           walk->of_stack[request_at(walk->program->run, visit->end_request - 1)->stack].thread !=
               walk->thread;
}

static bool continues_visit(const Walk *walk, const StackCues *cues) {
    const Visit *visit = walk->current;
    if (!visit || visit->phase != cues->phase) {
        return is_bystander(walk, cues);
    }
    return visit->place == cues->place || visit->phase == PHASE_BACKWARD ||
           (visit->phase == PHASE_FORWARD && cues->thread != walk->thread);
}

/* Returns the phase that the request belongs to. */
static Phase note_request(Walk *walk, StackId stack, Moment moment) {
    const StackCues *cues = &walk->of_stack[stack];
    if (!continues_visit(walk, cues) ||
        (cues->phase == PHASE_BACKWARD && restarts_backward_pass(walk, cues))) {
        open_visit(walk, cues, moment);
    }
    Visit *visit = walk->current;
    visit->moments.last = moment;
    visit->is_cut = false;
    visit->trains |= visit->phase == PHASE_BACKWARD && (cues->cues & CUE_OPTIMIZER);
    return visit->phase == PHASE_BACKWARD && cues->phase != PHASE_DATA ? PHASE_BACKWARD
                                                                       : cues->phase;
}

static void note_birth(Walk *walk, uint32_t index) {
    const Request *request = request_at(walk->program->run, index);
    Life *life = &walk->program->lives[index];
    life->freed_in = request->freed == START ? PHASE_OTHER : PHASE_NEVER;
    /* A profile logs an update in place as a request with no stack, in the middle of any phase. */
    bool is_update = request->stack == 0 && walk->of_stack[0].phase != PHASE_BACKWARD;
    if (!is_traced(request) || request->born == walk->program->run->workload.end || is_update) {
        life->made_in = request->stack ? walk->of_stack[request->stack].phase : PHASE_OTHER;
        return;
    }
    walk->next_request = index;
    life->made_in = note_request(walk, request->stack, request->born);
    walk->current->end_request = walk->next_request = index + 1;
}

/* With no stack, a free could come from any thread of C++, so it only extends a backward pass. */
static Phase note_stackless_free(Walk *walk, Moment moment) {
    Visit *visit = walk->current;
    if (!visit || visit->is_cut) {
        return walk->program->visits.count == 0 ? walk->of_stack[0].phase : PHASE_OTHER;
    }
    if (visit->phase == PHASE_BACKWARD) {
        visit->moments.last = moment;
    }
    return visit->phase;
}

/* Returns the phase that frees it. */
static Phase note_free(Walk *walk, const Request *request, StackId stack) {
    Visit *visit = walk->current;
    if (stack == 0 || !walk->program->has_free_stacks) {
        return note_stackless_free(walk, request->freed);
    }
    const StackCues *cues = &walk->of_stack[stack];
    if (continues_visit(walk, cues)) {
        visit->moments.last = visit->is_cut ? visit->moments.last : request->freed;
        return cues->cues & CUE_ZERO_GRAD       ? PHASE_ZERO_GRAD
               : visit->phase == PHASE_BACKWARD ? PHASE_BACKWARD
                                                : cues->phase;
    }
    if (cues->phase == PHASE_ZERO_GRAD) {
        open_visit(walk, cues, request->freed);
    } else if (visit && visit->phase >= PHASE_FORWARD && cues->phase != visit->phase) {
        walk->current = NULL;
    }
    return cues->phase;
}

/* With context="alloc" a free repeats the stack of its request. */
static bool has_free_stacks(const Program *program) {
    for (size_t i = 0; i < request_count(program->run); i++) {
        const Request *request = request_at(program->run, i);
        StackId stack = freeing_stack(program->recording, request);
        if (stack != 0 && stack != request->stack && !request->older) {
            return true;
        }
    }
    return false;
}

static void note_failures(Walk *walk, size_t *next, Moment until) {
    const Workload *workload = &walk->program->run->workload;
    for (; *next < workload->failures.count && workload->failures.items[*next].moment < until;
         ++*next) {
        note_request(walk, workload->failures.items[*next].stack,
                     workload->failures.items[*next].moment);
        walk->current->is_cut = true;
    }
}

/* A fused optimizer allocates nothing, but it is annotated. One that takes a closure may run many
 * backward passes, of which the last ends the step. */
static void note_annotated_updates(Arena *arena, Program *program) {
    UpdateVec updates = annotated_updates(arena, program->recording);
    uint32_t earliest = 0;
    for (size_t i = 0; i < updates.count; i++) {
        Window update = updates.items[i].moments;
        uint32_t end = visit_of_moment(program, update.last) + 1;
        bool is_last = true;
        for (uint32_t index = end; index-- > earliest;) {
            Visit *visit = &program->visits.items[index];
            if (visit->phase == PHASE_BACKWARD &&
                (is_last || visit->moments.first > update.first)) {
                visit->trains = is_last;
                is_last = false;
            }
        }
        earliest = end > earliest ? end : earliest;
    }
}

static bool leaves_gradients(const Program *program, const Visit *backward) {
    for (uint32_t i = backward->first_request; i < backward->end_request; i++) {
        const Request *request = request_at(program->run, i);
        if (is_traced(request) && request->size >= LARGE_PARAMETER &&
            outlives(program, backward, i) && !is_workspace(program, i)) {
            return true;
        }
    }
    return false;
}

/* With no optimizer in sight, a step has ended wherever the next backward pass makes new gradients
 * instead of adding to the old. */
static void note_updates_by_hand(Program *program) {
    for (size_t i = 0; i < program->visits.count; i++) {
        if (visit_at(program, i)->trains) {
            return;
        }
    }
    Visit *previous = NULL;
    bool has_updates = false;
    for (size_t i = 0; i < program->visits.count; i++) {
        Visit *visit = &program->visits.items[i];
        if (visit->phase != PHASE_BACKWARD) {
            continue;
        }
        if (previous && !visit->is_cut && leaves_gradients(program, visit)) {
            previous->trains = has_updates = true;
        }
        previous = visit;
    }
    if (has_updates && !previous->is_cut) {
        previous->trains = true;
    }
}

void find_visits(Arena *arena, Program *program) {
    Arena *scratch = arena_new(arena);
    const Run *run = program->run;
    Walk walk = {arena, program, program->cues->of_stack, .last_backward = NO_INDEX,
                 .backward_places = {.arena = scratch}};
    program->has_free_stacks = has_free_stacks(program);
    size_t next_failure = 0;
    for (size_t i = 0; i < run->edges.count; i++) {
        Edge edge = run->edges.items[i];
        if (edge_kind(edge) == EDGE_RELEASE) {
            continue;
        }
        const Request *request = request_at(run, edge_request(edge));
        note_failures(&walk, &next_failure, edge_moment(&run->workload, edge));
        if (edge_kind(edge) == EDGE_BIRTH) {
            note_birth(&walk, edge_request(edge));
        } else if (request->freed != START && request->freed < run->workload.end) {
            Life *life = &program->lives[edge_request(edge)];
            StackId stack = freeing_stack(program->recording, request);
            life->freed_in = note_free(&walk, request, stack);
            life->is_cached_cast = stack_has(program->cues, stack, CUE_LEAVES_AUTOCAST);
        }
    }
    note_failures(&walk, &next_failure, NEVER);
    note_annotated_updates(scratch, program);
    note_updates_by_hand(program);
    program->place_count = program->cues->place_count + (uint32_t)walk.backward_places.keys.count;
    arena_free(scratch);
}
