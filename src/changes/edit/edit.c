#include "changes/edit/edit.h"

static const Workload *workload_of(const Edit *edit) {
    return &edit->recording->run.workload;
}

Edit *edit_new(Arena *arena, const Recording *recording) {
    const Workload *workload = &recording->run.workload;
    Edit *edit = NEW(arena, Edit);
    *edit = (Edit){arena, recording, NEW_ARRAY(arena, uint32_t, workload->requests.count),
                   .failure_factors = NEW_ARRAY(arena, double, workload->failures.count)};
    edit_clear(edit);
    return edit;
}

void edit_clear(Edit *edit) {
    for (size_t i = 0; i < edit->revisions.count; i++) {
        edit->revision_of[edit->revisions.items[i].request] = 0;
    }
    for (size_t i = 0; i < workload_of(edit)->failures.count; i++) {
        edit->failure_factors[i] = 1;
    }
    edit->revisions.count = edit->remakes.count = edit->flushes.count = 0;
    edit->follows_batch = NULL;
    edit->batch_factor = 1;
}

bool edit_is_empty(const Edit *edit) {
    for (size_t i = 0; i < workload_of(edit)->failures.count; i++) {
        if (edit->failure_factors[i] != 1) {
            return false;
        }
    }
    return edit->revisions.count == 0 && edit->remakes.count == 0 && edit->flushes.count == 0 &&
           !edit->follows_batch;
}

static Revision *revision_for(Edit *edit, uint32_t index) {
    if (edit->revision_of[index] == 0) {
        const Request *request = &workload_of(edit)->requests.items[index];
        VEC_PUSH(edit->arena, &edit->revisions, (Revision){index, request->freed, request->size});
        edit->revision_of[index] = (uint32_t)edit->revisions.count;
    }
    return &edit->revisions.items[edit->revision_of[index] - 1];
}

void edit_free_at(Edit *edit, uint32_t index, Moment moment) {
    const Request *request = &workload_of(edit)->requests.items[index];
    Moment earliest = request->born == START ? START : request->born + 1;
    moment = (Moment)max_i64(moment, earliest);
    if (moment < request->freed && moment <= workload_of(edit)->end) {
        Revision *revision = revision_for(edit, index);
        revision->freed = (Moment)min_i64(revision->freed, moment);
    }
}

void edit_resize(Edit *edit, uint32_t index, int64_t size) {
    Revision *revision = revision_for(edit, index);
    revision->size = min_i64(revision->size, size);
}

void edit_remake(Edit *edit, uint32_t request, Moment born, Moment freed) {
    if (born < freed && born <= workload_of(edit)->end) {
        VEC_PUSH(edit->arena, &edit->remakes, (Remake){request, born, freed});
    }
}

static Request revised(Request request, Revision revision) {
    if (revision.size == 0 && request.size != 0) {
        request.freed = request.released = request.born;
    } else if (revision.freed != request.freed) {
        request.freed = request.released = revision.freed;
    }
    request.size = revision.size;
    return request;
}

static FlushVec merged_flushes(Arena *arena, const FlushVec *recorded, const FlushVec *added) {
    FlushVec merged = {0};
    for (size_t old = 0, new = 0; old < recorded->count || new < added->count;) {
        bool takes_new =
            old == recorded->count ||
            (new < added->count && added->items[new].moment < recorded->items[old].moment);
        VEC_PUSH(arena, &merged, takes_new ? added->items[new ++] : recorded->items[old++]);
    }
    return merged;
}

Workload edited_workload(Arena *arena, const Edit *edit) {
    const Workload *recorded = workload_of(edit);
    Workload workload = {.routes = recorded->routes,
                         .flushes = merged_flushes(arena, &recorded->flushes, &edit->flushes),
                         .end = recorded->end};
    VEC_RESERVE(arena, &workload.requests, recorded->requests.count + edit->remakes.count);
    for (uint32_t i = 0; i < recorded->requests.count; i++) {
        VEC_PUSH(arena, &workload.requests,
                 revised(recorded->requests.items[i], edited_request(edit, i)));
    }
    for (size_t i = 0; i < edit->remakes.count; i++) {
        Remake remake = edit->remakes.items[i];
        Request request = workload.requests.items[remake.request];
        request.born = remake.born;
        request.freed = request.released = request.size == 0 ? remake.born : remake.freed;
        request.older = false;
        VEC_PUSH(arena, &workload.requests, request);
    }
    for (size_t i = 0; i < recorded->failures.count; i++) {
        VEC_PUSH(arena, &workload.failures, recorded->failures.items[i]);
        VEC_LAST(&workload.failures).size =
            scaled_size(recorded->failures.items[i].size, edit->failure_factors[i]);
    }
    return workload;
}
