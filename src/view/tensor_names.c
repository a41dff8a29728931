#include "view/tensor_names.h"

#include "findings/module_totals.h"

#include <inttypes.h>

const char *name_text(Arena *arena, const TensorLabel *label) {
    if (!label->name) {
        return "";
    }
    return label->category == CATEGORY_GRADIENT ? arena_printf(arena, "%s.grad", label->name)
                                                : label->name;
}

const char *shape_text(Arena *arena, const TensorShape *shape) {
    if (!shape->dtype) {
        return "";
    }
    const char *sizes = "";
    for (int i = 0; i < shape->dimensions; i++) {
        sizes = arena_printf(arena, "%s%s%" PRId64, sizes, i > 0 ? ", " : "", shape->sizes[i]);
    }
    return arena_printf(arena, "[%s], %s", sizes, shape->dtype);
}

static const char *best_name(Arena *arena, const DeviceStudy *device, size_t request) {
    const TensorLabel *label = label_of(&device->account, (uint32_t)request);
    const Attribution *attribution = device->study->attribution;
    const Module *modules = device->study->snapshot->facts.modules.items;
    if (label && label->name && label->module != 0) {
        return arena_printf(arena, "%s.%s", modules[label->module].name, name_text(arena, label));
    }
    if (variable_of(label)) {
        return variable_of(label);
    }
    Site site = site_at(attribution, site_of(attribution, request_at(device->run, request)));
    ModuleId module = request_module(device, request);
    return module != 0 ? arena_printf(arena, "%s at %s", modules[module].name, site.text)
                       : site.text;
}

const char *tensor_description(Arena *arena, const DeviceStudy *device, size_t request) {
    const TensorLabel *label = label_of(&device->account, (uint32_t)request);
    const char *name = best_name(arena, device, request);
    if (!label || !label->shape.dtype) {
        return name;
    }
    return arena_printf(arena, "%s %s%s", name, shape_text(arena, &label->shape),
                        label->holder.is_small_view ? " (a view of a small part of it)" : "");
}
