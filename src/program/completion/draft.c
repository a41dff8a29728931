#include "program/completion/draft.h"

#include "allocator/rules.h"

#include <string.h>

/* Makes a vector a copy of the first `length` items of an array, or zeros if that is NULL. */
#define OWN_COPY(arena, vec, source, length)                                                       \
    ((vec)->items = copy_of(arena, source, length, sizeof *(vec)->items),                          \
     (vec)->count = (vec)->capacity = (length))

static void *copy_of(Arena *arena, const void *items, size_t count, size_t item_size) {
    void *copy = arena_alloc(arena, count + 1, item_size);
    return count > 0 && items ? memcpy(copy, items, count * item_size) : copy;
}

static void point_at_columns(Draft *draft) {
    bool has_modules = draft->facts->modules.count > 0;
    draft->completion->account.tensors =
        (Tensors){draft->categories.items, draft->tensors.items,
                  has_modules ? draft->modules.items : NULL, (uint32_t)draft->tensors.count};
    draft->program.lives = draft->lives.items;
    draft->recording.owners = draft->owners.items;
    draft->device.events.stored = draft->events.items;
    draft->device.events.count = draft->events.count;
}

/* What came after the OOM was teardown or a retry, so it is taken back. Its requests stay, with no
 * size, so that all the others keep their indexes. */
static void take_back_from(Draft *draft, Moment cut) {
    for (uint32_t i = 0; i < draft_requests(draft); i++) {
        Request *request = &draft->run->workload.requests.items[i];
        if (request->born >= cut) {
            *request = (Request){0, cut, cut, cut, .is_amount = true};
            draft->run->placement.blocks.items[i].size = 0;
            draft->categories.items[i] = CATEGORY_UNKNOWN;
            draft->tensors.items[i] = (Tensor){0};
        } else if (request->freed >= cut) {
            request->freed = request->released = NEVER;
            draft->lives.items[i].freed_in = PHASE_NEVER;
        } else {
            request->released = (Moment)min_i64(request->released, cut);
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < draft->growths.kept.count; i++) {
        draft->growths.kept.items[kept] = draft->growths.kept.items[i];
        kept += size_in(draft, draft->growths.kept.items[i].request) > 0;
    }
    draft->growths.kept.count = kept;
}

static void copy_requests(Draft *draft, const Account *account, Moment cut) {
    Arena *arena = draft->arena;
    const Recording *recording = account->program->recording;
    Workload *workload = &draft->run->workload;
    size_t count = request_count(&recording->run);
    OWN_COPY(arena, &workload->requests, workload->requests.items, count);
    OWN_COPY(arena, &draft->run->placement.blocks, recording->run.placement.blocks.items, count);
    OWN_COPY(arena, &draft->categories, account->tensors.categories, count);
    OWN_COPY(arena, &draft->tensors, account->tensors.items, count);
    OWN_COPY(arena, &draft->modules, account->tensors.modules, count);
    OWN_COPY(arena, &draft->lives, account->program->lives, count);
    OWN_COPY(arena, &draft->growths.kept, account->growths->kept.items,
             account->growths->kept.count);
    OWN_COPY(arena, &draft->owners, recording->owners, (size_t)cut);
    Trace *trace = &draft->device.events;
    OWN_COPY(arena, &draft->events, trace->stored, (size_t)cut);
    OWN_COPY(arena, &trace->kinds, trace->kinds.items, trace->kinds.count);
    workload->failures.count = failure_at(workload, cut);
    workload->flushes.count = COUNT_BELOW(&workload->flushes, moment, cut);
    workload->end = cut;
    take_back_from(draft, cut);
}

static void copy_visits(Draft *draft, uint32_t cut_visit) {
    Program *program = &draft->program;
    size_t passes = COUNT_UP_TO(&program->passes, first_visit, cut_visit);
    OWN_COPY(draft->arena, &program->visits, program->visits.items, (size_t)cut_visit + 1);
    OWN_COPY(draft->arena, &program->passes, program->passes.items, passes);
    VEC_LAST(&program->visits).is_cut = false;
    if (passes > 0) {
        Pass *pass = &VEC_LAST(&program->passes);
        pass->end_visit = (uint32_t)min_i64(pass->end_visit, (int64_t)cut_visit + 1);
        pass->backward = pass->backward <= cut_visit ? pass->backward : NO_INDEX;
    }
    uint8_t *trends = NEW_ARRAY(draft->arena, uint8_t, program->place_count + NEW_PLACES);
    program->trends = memcpy(trends, program->trends, program->place_count);
    program->place_count += NEW_PLACES;
}

static Category category_of_failure(const Program *program, const Visit *visit, StackId stack) {
    if (stack_has(program->cues, stack, CUE_STATE)) {
        return CATEGORY_OPTIMIZER_STATE;
    }
    if (stack_has(program->cues, stack, CUE_MODULE_SETUP | CUE_GATHER)) {
        return CATEGORY_PARAMETER;
    }
    if (visit->phase == PHASE_BACKWARD) {
        return CATEGORY_AUTOGRAD_DETAIL;
    }
    return visit->is_in_pass ? CATEGORY_ACTIVATION : CATEGORY_TEMPORARY;
}

static void make_failed_request(Draft *draft, const Account *account, size_t index) {
    const Program *program = account->program;
    const FailedRequest *failure = &program->run->workload.failures.items[index];
    uint32_t tensor = tensor_of_failure(program->run, index);
    Sketch sketch = {
        failure->size - program->recording->settings.padding,
        category_of_failure(program, &VEC_LAST(&draft->program.visits), failure->stack),
        account->tensors.items[tensor],
        account->tensors.modules ? account->tensors.modules[tensor] : 0,
        failure->stack,
        failure->route};
    draft->failed = draft_requests(draft);
    draft_make(draft, sketch);
}

Draft *draft_new(Arena *arena, const Account *account, size_t failure) {
    const Program *program = account->program;
    Moment cut = program->run->workload.failures.items[failure].moment;
    Draft *draft = NEW(arena, Draft);
    *draft = (Draft){arena,
                     NEW(arena, Completion),
                     .recorded = program,
                     .facts = &program->recording->snapshot->facts,
                     .program = *program,
                     .recording = *program->recording,
                     .device = *program->recording->device,
                     .source = *account,
                     .growths = *account->growths};
    draft->recording.device = &draft->device;
    draft->program.recording = &draft->recording;
    draft->program.run = draft->run = &draft->recording.run;
    *draft->completion = (Completion){{&draft->program, account->attribution, &draft->growths,
                                       .recorded = &draft->source, .cut = cut}};
    draft->account = &draft->completion->account;
    copy_requests(draft, account, cut);
    copy_visits(draft, program->failure_visits[failure]);
    make_failed_request(draft, account, failure);
    return draft;
}

/* The OOMs that the program caught earlier follow the requests in the table, as ever. Their rows
 * stay empty, since no change is asked to cure them here. */
void draft_finish(Draft *draft) {
    for (size_t i = 0; i < draft->run->workload.failures.count; i++) {
        VEC_PUSH(draft->arena, &draft->categories, CATEGORY_UNKNOWN);
        VEC_PUSH(draft->arena, &draft->tensors, (Tensor){0});
        VEC_PUSH(draft->arena, &draft->modules, 0);
    }
    point_at_columns(draft);
    run_add_up(draft->arena, draft->run);
}

static Moment add_event(Draft *draft, uint32_t request, Action action, StackId stack) {
    Trace *trace = &draft->device.events;
    VEC_PUSH(draft->arena, &draft->events, (StoredEvent){UNKNOWN, 0, (uint32_t)trace->kinds.count});
    VEC_PUSH(draft->arena, &trace->kinds,
             (EventKind){size_in(draft, request), stack, .action = action});
    VEC_PUSH(draft->arena, &draft->owners, request);
    point_at_columns(draft);
    VEC_LAST(&draft->program.visits).moments.last = draft->run->workload.end;
    return draft->run->workload.end++;
}

uint32_t draft_make(Draft *draft, Sketch sketch) {
    Arena *arena = draft->arena;
    Visit *visit = &VEC_LAST(&draft->program.visits);
    uint32_t index = draft_requests(draft);
    int64_t size = clamp_i64(sketch.size, 1, MAX_SIZE);
    draft->added_bytes = min_i64(draft->added_bytes + size, MAX_SIZE);
    VEC_PUSH(arena, &draft->run->workload.requests,
             (Request){size, draft->run->workload.end, NEVER, NEVER, sketch.stack,
                       .route = sketch.route});
    VEC_PUSH(arena, &draft->run->placement.blocks,
             (Placed){0, rounded_size(&draft->recording.settings, size)});
    VEC_PUSH(arena, &draft->categories, (uint8_t)sketch.category);
    VEC_PUSH(arena, &draft->tensors, sketch.tensor);
    VEC_PUSH(arena, &draft->modules, sketch.module);
    VEC_PUSH(arena, &draft->lives,
             (Life){(uint8_t)visit->phase, PHASE_NEVER, sketch.is_cached_cast});
    visit->end_request = index + 1;
    add_event(draft, index, ACTION_ALLOC, sketch.stack);
    return index;
}

static void free_in(Draft *draft, uint32_t index, Phase phase) {
    if (is_alive(draft, index)) {
        Request *request = &draft->run->workload.requests.items[index];
        request->freed = request->released = add_event(draft, index, ACTION_FREE_REQUESTED, 0);
        draft->lives.items[index].freed_in = (uint8_t)phase;
    }
}

void draft_free(Draft *draft, uint32_t request) {
    free_in(draft, request, VEC_LAST(&draft->program.visits).phase);
}

void draft_unbind(Draft *draft, uint32_t request) {
    free_in(draft, request, PHASE_OTHER);
}

void draft_zero_gradients(Draft *draft) {
    if (VEC_LAST(&draft->program.visits).phase >= PHASE_BACKWARD) {
        draft_open_visit(draft, draft_new_visit(draft, NEW_ZERO_GRAD));
    }
    for (uint32_t i = 0; i < draft_requests(draft); i++) {
        if (category_in(draft, i) == CATEGORY_GRADIENT && !request_at(draft->run, i)->older &&
            !request_has(&draft->program, i, CUE_BUCKET)) {
            free_in(draft, i, PHASE_ZERO_GRAD);
        }
    }
}

Sketch sketch_of(const Draft *draft, uint32_t index) {
    const Request *request = request_at(draft->run, index);
    return (Sketch){request->size,
                    category_in(draft, index),
                    draft->tensors.items[index],
                    draft->modules.items[index],
                    request->stack,
                    request->route,
                    draft->lives.items[index].is_cached_cast};
}

void draft_describe(Draft *draft, uint32_t request, Category category, Tensor tensor) {
    draft->categories.items[request] = (uint8_t)category;
    draft->tensors.items[request] = tensor;
}

void draft_open_visit(Draft *draft, Visit like) {
    Program *program = &draft->program;
    uint32_t index = (uint32_t)program->visits.count;
    Moment now = draft->run->workload.end;
    like.moments = (Window){now, now};
    like.first_request = like.end_request = draft_requests(draft);
    like.loop = NO_INDEX;
    VEC_PUSH(draft->arena, &program->visits, like);
    Pass *pass = program->passes.count > 0 ? &VEC_LAST(&program->passes) : NULL;
    if (!pass || pass->backward != NO_INDEX) {
        return;
    }
    if (like.phase == PHASE_BACKWARD) {
        *pass = (Pass){pass->first_visit, index, index, ANSWER_YES, STAGE_TRAINING};
    } else if (like.is_in_pass) {
        pass->end_visit = index + 1;
    }
}

void draft_open_pass(Draft *draft, Visit first, Answer trains) {
    uint32_t index = (uint32_t)draft->program.visits.count;
    VEC_PUSH(draft->arena, &draft->program.passes,
             (Pass){index, index + 1, NO_INDEX, trains, first.stage});
    draft_open_visit(draft, first);
}

Visit draft_new_visit(const Draft *draft, NewPlace place) {
    static const Visit visits[NEW_PLACES] = {
        [NEW_BACKWARD] = {.phase = PHASE_BACKWARD, .stage = STAGE_TRAINING},
        [NEW_UPDATE] = {.phase = PHASE_OPTIMIZER, .stage = STAGE_TRAINING},
        [NEW_ZERO_GRAD] = {.phase = PHASE_ZERO_GRAD, .stage = STAGE_TRAINING},
        [NEW_EVALUATION] = {.phase = PHASE_FORWARD, .stage = STAGE_EVALUATION, .is_in_pass = true},
    };
    Visit visit = visits[place];
    visit.place = draft->recorded->place_count + place;
    return visit;
}

void draft_doubt(Draft *draft, CompletionBasis basis) {
    draft->completion->basis = (CompletionBasis)max_i64(draft->completion->basis, basis);
}
