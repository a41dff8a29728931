/* Enters what `snapviz record` saw in the table of tensors. It beats any inference. */
#include "program/tensors/tensors.h"

#include <string.h>

void apply_recorded_categories(const Recording *recording, uint8_t *categories) {
    const KnownTensors *known = &recording->known;
    for (size_t i = 0; i < known->labels.count; i++) {
        if (known->labels.items[i].category != CATEGORY_UNKNOWN) {
            categories[known_request(known, i)] = (uint8_t)known->labels.items[i].category;
        }
    }
}

static ModuleId *calling_modules(Arena *arena, const Account *account) {
    const Run *run = account->program->run;
    const ModuleId *of_stack = account->attribution->module_of_stack;
    ModuleId *modules = NEW_ARRAY(arena, ModuleId, account->tensors.count);
    for (size_t i = 0; i < request_count(run); i++) {
        modules[i] = of_stack[request_at(run, i)->stack];
    }
    for (size_t i = 0; i < run->workload.failures.count; i++) {
        modules[tensor_of_failure(run, i)] = of_stack[run->workload.failures.items[i].stack];
    }
    return modules;
}

static void apply_label(const Tensors *tensors, uint32_t request, const TensorLabel *label) {
    Tensor *tensor = &tensors->items[request];
    if (label->category == tensors->categories[request] && label->category != CATEGORY_UNKNOWN) {
        tensor->recorded |= RECORDED_CATEGORY;
    }
    bool is_of_a_pass = tensors->categories[request] == CATEGORY_ACTIVATION ||
                        tensors->categories[request] == CATEGORY_AUTOCAST_COPY;
    if (label->is_saved && is_of_a_pass) {
        tensor->roles |= TENSOR_SAVED;
        tensor->recorded |= RECORDED_ROLES;
    }
    if (label->module != 0) {
        tensors->modules[request] = label->module;
    }
    if (label->shape.element_size != 0) {
        tensor->element_size = (uint8_t)label->shape.element_size;
        tensor->recorded |= RECORDED_ELEMENT_SIZE;
    }
}

/* No loop of a wrapped history shows the growth of the blocks that are older than it. */
static void find_older_leaks(Arena *scratch, const Account *account) {
    const KnownTensors *known = &account->program->recording->known;
    const GrowthVec *leaks = &account->growths->leaks;
    Interner paths = {.arena = scratch};
    for (size_t i = 0; i < leaks->count; i++) {
        if (leaks->items[i].holder.path) {
            intern_text(&paths, leaks->items[i].holder.path);
        }
    }
    for (size_t i = 0; i < known->labels.count; i++) {
        const TensorLabel *label = &known->labels.items[i];
        const char *path = label->holder.path;
        uint32_t request = known_request(known, i);
        if (path && label->category != CATEGORY_PARAMETER &&
            request_at(account->program->run, request)->older &&
            interner_lookup(&paths, path, strlen(path)) != NO_INDEX) {
            account->tensors.categories[request] = CATEGORY_LEAK;
        }
    }
}

void apply_recorded_labels(Arena *arena, Account *account) {
    const Recording *recording = account->program->recording;
    Arena *scratch = arena_new(arena);
    find_older_leaks(scratch, account);
    arena_free(scratch);
    if (recording->snapshot->facts.modules.count > 0) {
        account->tensors.modules = calling_modules(arena, account);
    }
    for (size_t i = 0; i < recording->known.labels.count; i++) {
        apply_label(&account->tensors, known_request(&recording->known, i),
                    &recording->known.labels.items[i]);
    }
}
