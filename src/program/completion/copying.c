#include "program/completion/copying.h"

#include "program/timeline/repeats.h"

/* A first pass makes a few blocks that later ones do not, such as tables that it caches. */
enum { MOST_REQUESTS_SKIPPED = 16 };

Copying copying_new(Arena *scratch, Draft *draft) {
    return (Copying){draft,
                     {.arena = scratch},
                     .batch_factor = 1,
                     .weight_factor = 1,
                     .stacks = {.arena = scratch}};
}

static void note_copy(Copying *copying, uint32_t source, uint32_t copy) {
    if (key_id(&copying->sources, source) == copying->copies.count) {
        VEC_PUSH(copying->sources.arena, &copying->copies, copy);
    }
    uint32_t id = key_id(&copying->stacks, request_at(copying->draft->run, source)->stack);
    if (id == copying->latest_source.count) {
        VEC_PUSH(copying->stacks.arena, &copying->latest_source, source);
    }
    copying->latest_source.items[id] = source;
}

uint32_t copy_of_request(const Copying *copying, uint32_t source) {
    uint32_t id = key_lookup(&copying->sources, source);
    return id == NO_INDEX ? NO_INDEX : copying->copies.items[id];
}

static bool is_made_once(const Draft *draft, uint32_t request) {
    Category category = category_in(draft, request);
    bool stands = category == CATEGORY_PARAMETER || category == CATEGORY_OPTIMIZER_STATE ||
                  category == CATEGORY_WORKSPACE;
    return !is_traced(request_at(draft->run, request)) || (stands && is_alive(draft, request)) ||
           request_has(&draft->program, request, CUE_BUCKET | CUE_COMPILING);
}

static uint32_t next_of_line(const Draft *draft, uint32_t request, RequestRange example) {
    const Program *program = &draft->program;
    size_t end = min_size(example.end, (size_t)example.first + MOST_REQUESTS_SKIPPED);
    for (uint32_t i = example.first; i < end; i++) {
        if (!is_made_once(draft, i) &&
            line_of_request(program, i) == line_of_request(program, request)) {
            return i;
        }
    }
    return NO_INDEX;
}

Moment align_with_example(Copying *copying, RequestRange begun, RequestRange example) {
    Draft *draft = copying->draft;
    Moment reached = START;
    double bytes = 0;
    double example_bytes = 0;
    for (uint32_t i = begun.first; i < begun.end; i++) {
        bool is_once = i != draft->failed && is_made_once(draft, i);
        uint32_t source = is_once ? NO_INDEX : next_of_line(draft, i, example);
        if (source == NO_INDEX) {
            continue;
        }
        note_copy(copying, source, i);
        /* What the OOM left alive seemed to be kept, but its example shows what it really is. */
        if (is_alive(draft, i) && category_in(draft, source) != CATEGORY_LEAK) {
            draft_describe(draft, i, category_in(draft, source), draft->tensors.items[source]);
        }
        if (follows_a_batch(draft->tensors.items[source])) {
            bytes += (double)size_in(draft, i);
            example_bytes += (double)size_in(draft, source);
        }
        example.first = source + 1;
        reached = request_at(draft->run, source)->born;
    }
    copying->batch_factor = example_bytes > 0 ? bytes / example_bytes : copying->batch_factor;
    return reached;
}

uint32_t copy_request(Copying *copying, uint32_t source) {
    Draft *draft = copying->draft;
    if (is_made_once(draft, source) || draft_is_full(draft)) {
        return NO_INDEX;
    }
    Sketch sketch = sketch_of(draft, source);
    if (follows_a_batch(sketch.tensor)) {
        sketch.size = times(sketch.size, copying->batch_factor);
    } else if (sketch.tensor.scaling == SCALES_WITH_WEIGHTS) {
        sketch.size = times(sketch.size, copying->weight_factor);
    }
    if (copying->module != 0) {
        ModuleId offset = sketch.module - copying->twin;
        sketch.module = copying->module + (offset < copying->module_count ? offset : 0);
    }
    /* A gradient that is there already has the new one added to it. */
    bool is_added = sketch.category == CATEGORY_GRADIENT && is_alive(draft, source);
    sketch.category = is_added ? CATEGORY_AUTOGRAD_DETAIL : sketch.category;
    uint32_t copy = draft_make(draft, sketch);
    note_copy(copying, source, copy);
    if (is_added) {
        draft_free(draft, copy);
    }
    return copy;
}

static bool is_rebound(const Draft *draft, uint32_t request) {
    Category category = category_in(draft, request);
    return category == CATEGORY_ACTIVATION || category == CATEGORY_INPUT ||
           category == CATEGORY_TEMPORARY || category == CATEGORY_KV_CACHE;
}

/* Where the example freed a block of the round before it, the copy frees the example's own. */
static void free_successor_of(Copying *copying, uint32_t earlier) {
    StackId stack = request_at(copying->draft->run, earlier)->stack;
    uint32_t id = stack != 0 ? key_lookup(&copying->stacks, stack) : NO_INDEX;
    if (id != NO_INDEX && is_rebound(copying->draft, copying->latest_source.items[id])) {
        draft_unbind(copying->draft, copying->latest_source.items[id]);
    }
}

void copy_moments(Copying *copying, Window moments) {
    Draft *draft = copying->draft;
    for (Moment moment = moments.first; moment <= moments.last; moment++) {
        uint32_t source = draft->owners.items[moment];
        if (source == NO_INDEX) {
            continue;
        }
        uint32_t copy = copy_of_request(copying, source);
        if (request_at(draft->run, source)->born == moment && copy == NO_INDEX) {
            copy_request(copying, source);
        } else if (request_at(draft->run, source)->freed == moment && copy != NO_INDEX) {
            draft_free(draft, copy);
        } else if (request_at(draft->run, source)->freed == moment && copying->is_next_round) {
            free_successor_of(copying, source);
        }
    }
}

static void free_predecessors(Copying *copying, const KeyIds *kept, Visit visit) {
    Draft *draft = copying->draft;
    for (uint32_t i = visit.first_request; i < visit.end_request; i++) {
        if (is_rebound(draft, i) && !key_is_known(kept, i) &&
            copy_of_request(copying, i) != NO_INDEX) {
            draft_unbind(draft, i);
        }
    }
}

static void open_like(Draft *draft, uint32_t index) {
    const Program *program = &draft->program;
    size_t passes = COUNT_UP_TO(&program->passes, first_visit, index);
    if (passes > 0 && program->passes.items[passes - 1].first_visit == index) {
        draft_open_pass(draft, *visit_at(program, index), program->passes.items[passes - 1].trains);
    } else {
        draft_open_visit(draft, *visit_at(program, index));
    }
}

void copy_round(Copying *copying, uint32_t first_visit, Window moments, bool begins_step) {
    Draft *draft = copying->draft;
    copying->is_next_round = true;
    KeyIds kept = {.arena = copying->sources.arena};
    for (size_t i = 0; i < draft->growths.kept.count; i++) {
        key_id(&kept, draft->growths.kept.items[i].request);
    }
    for (uint32_t index = first_visit; moments.first <= moments.last; index++) {
        Visit visit = *visit_at(&draft->program, index);
        if (index != first_visit && visit.phase == PHASE_BACKWARD && begins_step) {
            draft_zero_gradients(draft);
            begins_step = false;
        }
        if (index != first_visit) {
            open_like(draft, index);
        }
        bool is_last = index + 1 == draft->program.visits.count;
        Moment next = is_last ? NEVER : visit_at(&draft->program, index + 1)->moments.first;
        copy_moments(copying, (Window){moments.first, (Moment)min_i64(next - 1, moments.last)});
        free_predecessors(copying, &kept, visit);
        moments.first = (Moment)max_i64(moments.first, next);
    }
}
