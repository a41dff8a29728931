/* Adds up bytes by module. */
#ifndef SNAPVIZ_FINDINGS_MODULE_TOTALS_H
#define SNAPVIZ_FINDINGS_MODULE_TOTALS_H

#include "findings/study.h"

/* The module that a block belongs to, or 0. */
static inline ModuleId request_module(const DeviceStudy *device, size_t request) {
    const ModuleId *modules = device->account.tensors.modules;
    return modules ? modules[request] : 0;
}

/* What each folded module has allocated at a moment, in the order of the tree. One that holds
 * nothing is listed only if a module within it does. Empty if the input names no modules. */
ModuleTotalVec module_totals(Arena *arena, const DeviceStudy *device, Moment moment);

#endif
