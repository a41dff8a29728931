/* Enters what `snapviz record` saw in the table of tensors. It beats any inference. */
#include "program/tensors/tensors.h"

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
    if (label->module != 0) {
        tensors->modules[request] = label->module;
    }
    if (label->shape.element_size != 0) {
        tensor->element_size = (uint8_t)label->shape.element_size;
        tensor->recorded |= RECORDED_ELEMENT_SIZE;
    }
}

void apply_recorded_labels(Arena *arena, Account *account) {
    const Recording *recording = account->program->recording;
    if (recording->snapshot->facts.modules.count > 0) {
        account->tensors.modules = calling_modules(arena, account);
    }
    for (size_t i = 0; i < recording->known.labels.count; i++) {
        apply_label(&account->tensors, known_request(&recording->known, i),
                    &recording->known.labels.items[i]);
    }
}
