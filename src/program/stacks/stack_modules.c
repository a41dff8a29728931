#include "program/stacks/stack_modules.h"

#include "base/key_ids.h"

ModuleId *modules_of_stacks(Arena *arena, const Snapshot *snapshot) {
    const ProgramFacts *facts = &snapshot->facts;
    size_t stack_count = interner_count(&snapshot->symbols.stacks);
    ModuleId *modules = NEW_ARRAY(arena, ModuleId, stack_count);
    Arena *scratch = arena_new(arena);
    KeyIds markers = {.arena = scratch};
    ModuleId *marked = NEW_ARRAY(scratch, ModuleId, facts->modules.count); /* by marker's id */
    for (ModuleId id = 1; id < facts->modules.count; id++) {
        if (facts->modules.items[id].marker != 0) {
            marked[key_id(&markers, facts->modules.items[id].marker)] = id;
        }
    }
    for (StackId stack = 0; stack < stack_count && markers.keys.count > 0; stack++) {
        uint32_t id = key_lookup(&markers, stack_marker(&snapshot->symbols, stack));
        modules[stack] = id == NO_INDEX ? 0 : marked[id];
    }
    arena_free(scratch);
    return modules;
}
