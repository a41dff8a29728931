#include "changes/edit/edit.h"

Edit *edit_new(Arena *arena, const Account *account) {
    Edit *edit = NEW(arena, Edit);
    *edit = (Edit){arena, account, account->program->run,
                   .revision_of = NEW_ARRAY(arena, uint32_t, account->tensors.count)};
    for (int scaling = 0; scaling < SCALING_COUNT; scaling++) {
        edit->factors[scaling] = 1;
    }
    return edit;
}

bool edit_is_empty(const Edit *edit) {
    for (int scaling = 0; scaling < SCALING_COUNT; scaling++) {
        if (edit->factors[scaling] != 1) {
            return false;
        }
    }
    return edit->revisions.count == 0 && edit->additions.count == 0 && edit->flushes.count == 0;
}

static Revision *revision_for(Edit *edit, uint32_t tensor) {
    if (edit->revision_of[tensor] == 0) {
        bool is_served = tensor < request_count(edit->run);
        VEC_PUSH(edit->arena, &edit->revisions,
                 (Revision){tensor, is_served ? request_at(edit->run, tensor)->freed : NEVER, 1});
        edit->revision_of[tensor] = (uint32_t)edit->revisions.count;
    }
    return &edit->revisions.items[edit->revision_of[tensor] - 1];
}

void edit_free_at(Edit *edit, uint32_t index, Moment moment) {
    Moment born = request_at(edit->run, index)->born;
    moment = (Moment)max_i64(moment, born == START ? START : born + 1);
    if (moment < edited_free(edit, index) && moment <= edit->run->workload.end) {
        revision_for(edit, index)->freed = moment;
    }
}

void edit_scale(Edit *edit, uint32_t tensor, double factor) {
    revision_for(edit, tensor)->factor *= factor;
}

void edit_add(Edit *edit, Addition addition) {
    addition.freed = addition.freed > edit->run->workload.end ? NEVER : addition.freed;
    if (addition.born < addition.freed && addition.born <= edit->run->workload.end) {
        VEC_PUSH(edit->arena, &edit->additions, addition);
    }
}

void edit_remake(Edit *edit, uint32_t request, Moment born, Moment freed) {
    edit_add(edit, (Addition){request, born, freed, true, request_at(edit->run, request)->size});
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

void edit_merge(Edit *edit, const Edit *other) {
    for (int scaling = 0; scaling < SCALING_COUNT; scaling++) {
        edit->factors[scaling] *= other->factors[scaling];
    }
    for (size_t i = 0; i < other->revisions.count; i++) {
        Revision *revision = revision_for(edit, other->revisions.items[i].tensor);
        revision->factor *= other->revisions.items[i].factor;
        revision->freed = (Moment)min_i64(revision->freed, other->revisions.items[i].freed);
    }
    for (size_t i = 0; i < other->additions.count; i++) {
        edit_add(edit, other->additions.items[i]);
    }
    edit->flushes = merged_flushes(edit->arena, &edit->flushes, &other->flushes);
}

static int64_t added_size(const Edit *edit, Addition addition) {
    Scaling scaling = edit->account->tensors.items[addition.like].scaling;
    return scaled_size(addition.size, addition.is_copy ? edited_factor(edit, addition.like)
                                                       : edit->factors[scaling]);
}

int64_t added_block_size(const Edit *edit, Addition addition) {
    return resized_block(edit, addition.like, added_size(edit, addition));
}

static Request revised(Request request, Moment freed, int64_t size) {
    if (size == 0 && request.size != 0) {
        request.freed = request.released = request.born;
    } else if (freed != request.freed) {
        request.freed = request.released = freed;
    }
    request.size = size;
    return request;
}

Workload edited_workload(Arena *arena, const Edit *edit) {
    const Workload *recorded = &edit->run->workload;
    Workload workload = {.routes = recorded->routes,
                         .flushes = merged_flushes(arena, &recorded->flushes, &edit->flushes),
                         .end = recorded->end};
    VEC_RESERVE(arena, &workload.requests, recorded->requests.count + edit->additions.count);
    for (uint32_t i = 0; i < recorded->requests.count; i++) {
        Request request = recorded->requests.items[i];
        VEC_PUSH(arena, &workload.requests,
                 revised(request, edited_free(edit, i),
                         scaled_size(request.size, edited_factor(edit, i))));
    }
    for (size_t i = 0; i < edit->additions.count; i++) {
        Addition addition = edit->additions.items[i];
        const Request *like = &recorded->requests.items[addition.like];
        Request request = {addition.size, addition.born, addition.freed, addition.freed,
                           like->stack,   like->context, like->route};
        VEC_PUSH(arena, &workload.requests,
                 revised(request, addition.freed, added_size(edit, addition)));
    }
    for (size_t i = 0; i < recorded->failures.count; i++) {
        FailedRequest failure = recorded->failures.items[i];
        failure.size =
            scaled_size(failure.size, edited_factor(edit, tensor_of_failure(edit->run, i)));
        VEC_PUSH(arena, &workload.failures, failure);
    }
    return workload;
}
