#include "render/picture/flame_text.h"

#include "render/text/compare_phrases.h"
#include "render/text/stack_tree.h"
#include "render/write/document.h"
#include "view/branches.h"

enum { LEAST_PERCENT = 1 };

void flame_text(Out *out, const Scene *scene) {
    Arena *arena = out->arena;
    const DeviceStudy *device = scene->device;
    document_title(out, arena_printf(arena, "%s; at %s",
                                     device_title(arena, &device->study->summary, device->summary),
                                     moment_name(arena, device, scene->focus)));
    BranchVec branches = flame_branches(arena, scene_flame(arena, scene, false), LEAST_PERCENT);
    stack_tree(out, &branches);
}
