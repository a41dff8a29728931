#include "findings/projection.h"

#include "findings/first_step.h"
#include "program/timeline/repeats.h"

/* The round before the OOM's is laid over what stands now, at this round's batch size. */
typedef struct {
    const Account *account;
    const Run *run;
    Moment oom;
    Window earlier;
    Moment earlier_backward; /* when its first backward pass began */
    Moment pass_start;       /* of this round's first pass, or the OOM */
    double scale;
    int64_t standing;
    KeyedVec changes; /* by moment; an index into `bytes` */
    NumberVec bytes;
} Overlay;

static bool follows_batch(const Overlay *overlay, uint32_t request) {
    return overlay->account->tensors.items[request].scaling == SCALES_WITH_BATCH;
}

static const Pass *first_pass_within(const Program *program, Window round) {
    for (size_t i = 0; i < program->passes.count; i++) {
        if (window_holds(round, pass_moments(program, &program->passes.items[i]).first)) {
            return &program->passes.items[i];
        }
    }
    return NULL;
}

static uint32_t next_routine(const Program *program, uint32_t request, uint32_t end) {
    while (request < end && !is_routine(program, request)) {
        request++;
    }
    return request;
}

/* By the requests that both passes got as far as. */
static double batch_ratio(const Overlay *overlay, const Pass *earlier, const Pass *current) {
    const Program *program = overlay->account->program;
    RequestRange old = pass_requests(program, earlier);
    RequestRange new = pass_requests(program, current);
    double old_bytes = 0;
    double new_bytes = 0;
    for (;; old.first++, new.first++) {
        old.first = next_routine(program, old.first, old.end);
        new.first = next_routine(program, new.first, new.end);
        if (old.first == old.end || new.first == new.end ||
            line_of_request(program, old.first) != line_of_request(program, new.first)) {
            return old_bytes > 0 ? new_bytes / old_bytes : 1;
        }
        if (follows_batch(overlay, old.first)) {
            old_bytes += (double)request_at(program->run, old.first)->size;
            new_bytes += (double)request_at(program->run, new.first)->size;
        }
    }
}

static bool stands(const Overlay *overlay, uint32_t request) {
    Category category = overlay->account->tensors.categories[request];
    return (category == CATEGORY_PARAMETER &&
            !request_has(overlay->account->program, request, CUE_GATHER)) ||
           category == CATEGORY_OPTIMIZER_STATE || category == CATEGORY_WORKSPACE ||
           request_has(overlay->account->program, request, CUE_BUCKET);
}

static void add_lifetime(Arena *arena, Overlay *overlay, Moment born, Moment freed, int64_t size) {
    VEC_PUSH(arena, &overlay->changes,
             (Keyed){(uint64_t)(born + 1) * 2 + 1, (uint32_t)overlay->bytes.count});
    VEC_PUSH(arena, &overlay->bytes, size);
    VEC_PUSH(arena, &overlay->changes,
             (Keyed){((uint64_t)freed + 1) * 2, (uint32_t)overlay->bytes.count});
    VEC_PUSH(arena, &overlay->bytes, -size);
}

/* What the earlier round left behind goes when its successor is bound, or gradients when they are
 * zeroed. A leak stays. */
static Moment end_of_leftover(const Overlay *overlay, uint32_t request) {
    const Program *program = overlay->account->program;
    Category category = overlay->account->tensors.categories[request];
    if (category == CATEGORY_LEAK || category == CATEGORY_UNKNOWN) {
        return NEVER;
    }
    return category == CATEGORY_GRADIENT
               ? overlay->earlier_backward
               : visit_at(program,
                          visit_of_moment(program, request_at(overlay->run, request)->born))
                         ->moments.last +
                     1;
}

static void lay_over(Arena *arena, Overlay *overlay, uint32_t index) {
    const Request *request = request_at(overlay->run, index);
    int64_t size = block_of(overlay->run, index).size;
    if (stands(overlay, index) || request->born < overlay->earlier.first) {
        overlay->standing += is_allocated_at(request, overlay->oom) ? size : 0;
        return;
    }
    if (request->born > overlay->earlier.last) {
        return;
    }
    double scale = follows_batch(overlay, index) ? overlay->scale : 1;
    add_lifetime(arena, overlay, request->born, request->freed,
                 (int64_t)min_double((double)size * scale, (double)MAX_SIZE));
    if (request->freed > overlay->pass_start) {
        add_lifetime(arena, overlay, START, end_of_leftover(overlay, index), size);
    }
}

static bool was_visited_within(const Program *program, uint32_t place, Window round) {
    for (uint32_t i = visit_of_moment(program, round.first);
         i < program->visits.count && visit_at(program, i)->moments.first <= round.last; i++) {
        if (visit_at(program, i)->place == place) {
            return !visit_at(program, i)->is_cut;
        }
    }
    return false;
}

/* A cache of keys and values grows with the reply, which another prompt says nothing of. */
static bool fills_cache(const Account *account, const Pass *pass) {
    RequestRange range = pass_requests(account->program, pass);
    for (uint32_t i = range.first; i < range.end; i++) {
        if (account->tensors.categories[i] == CATEGORY_KV_CACHE) {
            return true;
        }
    }
    return false;
}

static int64_t project_from_round(Arena *arena, const Account *account, Moment oom, Window earlier,
                                  Window current) {
    const Program *program = account->program;
    const Pass *old_pass = first_pass_within(program, earlier);
    const Pass *new_pass = first_pass_within(program, current);
    Overlay overlay = {account, program->run, oom, earlier, earlier.last, oom, 1};
    if (old_pass && new_pass) {
        overlay.scale = batch_ratio(&overlay, old_pass, new_pass);
        overlay.pass_start = pass_moments(program, new_pass).first;
    }
    if (old_pass && overlay.scale != 1 && fills_cache(account, old_pass)) {
        return UNKNOWN;
    }
    if (old_pass && old_pass->backward != NO_INDEX) {
        overlay.earlier_backward = visit_at(program, old_pass->backward)->moments.first;
    }
    for (uint32_t i = 0; i < request_count(program->run); i++) {
        lay_over(arena, &overlay, i);
    }
    keyed_sort(arena, &overlay.changes);
    int64_t level = overlay.standing;
    int64_t peak = level;
    for (size_t i = 0; i < overlay.changes.count; i++) {
        int64_t bytes = overlay.bytes.items[overlay.changes.items[i].index];
        level = bytes > 0 ? add_checked(level, bytes) : level + bytes;
        peak = max_i64(peak, level);
    }
    return peak;
}

static bool has_cut_visit(const Program *program, Window round) {
    size_t failure = failure_at(&program->run->workload, round.first);
    for (; failure < program->run->workload.failures.count &&
           program->run->workload.failures.items[failure].moment <= round.last;
         failure++) {
        if (program->failure_visits[failure] != NO_INDEX) {
            return true;
        }
    }
    return false;
}

Projection project_step(Arena *arena, const Account *account, size_t index) {
    const Program *program = account->program;
    const FailedRequest *failure = &program->run->workload.failures.items[index];
    Projection projection = {.needed = UNKNOWN};
    if (program->failure_visits[index] == NO_INDEX || !program->has_stacks) {
        return projection;
    }
    Arena *scratch = arena_new(arena);
    const Visit *visit = visit_at(program, program->failure_visits[index]);
    const Loop *loop = visit->loop != NO_INDEX ? &program->loops.items[visit->loop] : NULL;
    uint32_t round = loop ? round_of_moment(loop, failure->moment) : NO_INDEX;
    int64_t at_least = run_totals(program->run, failure->moment).allocated + failure->size;
    if (round != NO_INDEX && round > 0 && !has_cut_visit(program, loop->rounds.items[round - 1]) &&
        was_visited_within(program, visit->place, loop->rounds.items[round - 1])) {
        Window current = {loop->rounds.items[round].first, failure->moment};
        projection.basis = PROJECTED_FROM_EARLIER_STEP;
        int64_t needed = project_from_round(scratch, account, failure->moment,
                                            loop->rounds.items[round - 1], current);
        projection.needed = needed == UNKNOWN ? UNKNOWN : max_i64(needed, at_least);
    } else {
        projection = project_first_step(scratch, account, index);
    }
    if (projection.needed < at_least) {
        projection.basis = PROJECTED_NOT;
        projection.needed = UNKNOWN;
    }
    arena_free(scratch);
    return projection;
}
