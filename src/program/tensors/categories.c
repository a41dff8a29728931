#include "program/tensors/categories.h"

#include "program/tensors/inference.h"

#include <string.h>

static void infer(Arena *arena, const Program *program, uint8_t *categories) {
    Arena *scratch = arena_new(arena);
    Inference inference = {scratch, program, categories, .gradients = {.ids = {.arena = scratch}},
                           .parameters = {.ids = {.arena = scratch}}};
    for (uint32_t i = 0; i < request_count(program->run); i++) {
        if (request_at(program->run, i)->older) {
            VEC_PUSH(scratch, &inference.older, i);
        }
    }
    infer_from_phases(&inference);
    apply_recorded_categories(program->recording, categories);
    infer_standing_memory(&inference);
    infer_rebindings(&inference);
    infer_casts(&inference);
    infer_unfinished_gradients(&inference);
    infer_weight_copies(&inference);
    infer_from_endings(&inference);
    apply_recorded_categories(program->recording, categories);
    arena_free(scratch);
}

void categorise(Arena *arena, const Account *account) {
    const Program *program = account->program;
    const Growths *growths = account->growths;
    const Snapshot *snapshot = program->recording->snapshot;
    const Run *run = program->run;
    uint8_t *categories = account->tensors.categories;
    memset(categories, CATEGORY_UNKNOWN, account->tensors.count);
    if (snapshot->tells.categories) {
        for (size_t i = 0; i < request_count(run); i++) {
            categories[i] =
                (uint8_t)context_of(&snapshot->symbols, request_at(run, i)->context)->category;
            account->tensors.items[i].recorded |= RECORDED_CATEGORY;
        }
        return;
    }
    infer(arena, program, categories);
    for (size_t i = 0; i < growths->kept.count; i++) {
        if (growths->kept.items[i].kind == GROWTH_LEAK && growths->leaks.count > 0) {
            categories[growths->kept.items[i].request] = CATEGORY_LEAK;
        }
    }
}

const uint8_t *with_user_categories(Arena *arena, const Run *run, const uint8_t *categories,
                                    const UserCategories *user, const uint8_t *user_of_stack) {
    if (user->rules.count == 0) {
        return categories;
    }
    uint8_t *shown = NEW_ARRAY(arena, uint8_t, request_count(run));
    for (size_t i = 0; i < request_count(run); i++) {
        uint8_t own = user_of_stack[request_at(run, i)->stack];
        shown[i] = own != NO_USER_CATEGORY ? own : categories[i];
    }
    return shown;
}

NamedBytesVec category_totals(Arena *arena, const Run *run, const uint8_t *categories,
                              const UserCategories *user, Moment moment) {
    int64_t bytes[MAX_CATEGORIES] = {0};
    for (uint32_t i = NO_INDEX; next_allocated(run, moment, &i);) {
        bytes[categories[i]] += block_of(run, i).size;
    }
    NamedBytesVec totals = {0};
    for (size_t category = 0; category < CATEGORY_COUNT + user->names.count; category++) {
        VEC_PUSH(arena, &totals, (NamedBytes){category_name_in(user, category), bytes[category]});
    }
    return totals;
}
