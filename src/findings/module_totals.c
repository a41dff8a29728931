#include "findings/module_totals.h"

typedef struct {
    int64_t by_category[MAX_CATEGORIES];
    bool is_listed;
} FoldBytes;

static ModuleTotal total_of(Arena *arena, const Study *study, FoldId id, const FoldBytes *bytes) {
    const FoldedModule *fold = fold_at(&study->attribution->modules, id);
    ModuleTotal total = {fold->name, fold->class_name, id == NO_FOLD ? UNKNOWN : fold->count};
    for (size_t category = 0; category < MAX_CATEGORIES; category++) {
        int64_t held = bytes->by_category[category];
        if (held > 0) {
            const char *name = category_name_in(&study->user_categories, category);
            VEC_PUSH(arena, &total.categories, (NamedBytes){name, held});
            total.bytes += held;
        }
    }
    return total;
}

ModuleTotalVec module_totals(Arena *arena, const DeviceStudy *device, Moment moment) {
    const ModuleTree *tree = &device->study->attribution->modules;
    ModuleTotalVec totals = {0};
    if (!has_modules(tree)) {
        return totals;
    }
    Arena *scratch = arena_new(arena);
    FoldBytes *bytes = NEW_ARRAY(scratch, FoldBytes, tree->folds.count);
    for (uint32_t i = NO_INDEX; next_allocated(device->run, moment, &i);) {
        FoldBytes *owner = &bytes[tree->of_module[request_module(device, i)]];
        owner->by_category[device->categories[i]] += block_of(device->run, i).size;
        owner->is_listed = true;
    }
    for (FoldId fold = (FoldId)tree->folds.count - 1; fold != NO_FOLD; fold--) {
        bytes[fold_at(tree, fold)->parent].is_listed |= bytes[fold].is_listed;
    }
    for (size_t i = 0; i < tree->in_order.count; i++) {
        FoldId fold = tree->in_order.items[i];
        if (bytes[fold].is_listed) {
            VEC_PUSH(arena, &totals, total_of(arena, device->study, fold, &bytes[fold]));
        }
    }
    VEC_PUSH(arena, &totals, total_of(arena, device->study, NO_FOLD, &bytes[NO_FOLD]));
    arena_free(scratch);
    return totals;
}
