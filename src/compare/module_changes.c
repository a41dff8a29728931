#include "compare/module_changes.h"

#include "base/text.h"
#include "findings/module_totals.h"

#include <stdlib.h>

typedef struct {
    Arena *arena;
    Interner names;
    ModuleChangeVec changes; /* by name */
} ChangeTally;

static const char *name_of(const FoldedModule *module) {
    return module->name ? module->name : "";
}

static ModuleChange *change_of(ChangeTally *tally, const FoldedModule *module) {
    uint32_t id = intern_text(&tally->names, name_of(module));
    if (id == tally->changes.count) {
        VEC_PUSH(tally->arena, &tally->changes, (ModuleChange){module});
    }
    return &tally->changes.items[id];
}

static void add_side(ChangeTally *tally, const ComparedSide *side, bool is_after) {
    const DeviceStudy *device = side->device;
    const ModuleTree *tree = &device->study->attribution->modules;
    for (size_t i = 0; i < request_count(device->run); i++) {
        if (is_allocated_at(request_at(device->run, i), side->moment)) {
            FoldId part = part_of_module(tree, request_module(device, i));
            ModuleChange *change = change_of(tally, fold_at(tree, part));
            *(is_after ? &change->after : &change->before) += block_of(device->run, i).size;
        }
    }
}

static int largest_change_first(const void *left, const void *right) {
    const ModuleChange *a = left;
    const ModuleChange *b = right;
    int order = ORDER(llabs(b->after - b->before), llabs(a->after - a->before));
    return order != 0 ? order : natural_order(name_of(a->module), name_of(b->module));
}

static bool side_has_modules(const ComparedSide *side) {
    return side->device && side->device->summary->modules_known;
}

bool comparison_has_modules(const Comparison *comparison) {
    return side_has_modules(&comparison->before) && side_has_modules(&comparison->after);
}

ModuleChangeVec module_changes(Arena *arena, const Comparison *comparison) {
    ChangeTally tally = {arena, {.arena = arena}};
    if (comparison_has_modules(comparison)) {
        add_side(&tally, &comparison->after, true);
        add_side(&tally, &comparison->before, false);
        VEC_SORT(&tally.changes, largest_change_first);
    }
    return tally.changes;
}
