#include "view/flame_diff.h"

#include "base/text.h"
#include "view/site_curves.h"

#include <stdlib.h>

typedef struct {
    Arena *scratch;
    Flame *flame;
    const Comparison *comparison;
    const ComparedSide *side;
    FramesMode frames;
    const char **shared_labels; /* by LabelId; NULL where the label itself will do */
    IndexVec path;
} Builder;

/* Callers are named without their folder and line, which may differ between the sides. A
 * site keeps its line. */
static const char **find_shared_labels(Arena *arena, const Comparison *comparison,
                                       const Attribution *attribution) {
    const Symbols *symbols = &attribution->snapshot->symbols;
    const char **labels = NEW_ARRAY(arena, const char *, interner_count(&attribution->labels));
    for (FrameId id = 0; id < interner_count(&symbols->frames); id++) {
        const Frame *frame = frame_of(symbols, id);
        if (is_python_role(attribution->frames[id].role)) {
            const char *file = comparison_new_name(comparison, string_of(symbols, frame->file));
            labels[attribution->frames[id].label] =
                arena_printf(arena, "%.160s:%s", path_tail(file, 1),
                             shorten(arena, string_of(symbols, frame->function), 160));
        }
    }
    return labels;
}

static uint32_t find_leaf(Builder *builder, const Request *block) {
    const Attribution *attribution = builder->side->device->study->attribution;
    SiteId site = site_of(attribution, block);
    StackId stack = block->stack;
    if (site != SITE_OLDER &&
        !site_is_comparable(builder->comparison, site_at(attribution, site))) {
        site = SITE_NO_STACK;
        stack = 0;
    }
    stack_path(builder->scratch, attribution, stack, site, builder->frames, &builder->path);
    /* Below the site come operators, which only one side can name. */
    while (details_differ(builder->comparison) && builder->path.count > 1 &&
           VEC_LAST(&builder->path) != attribution->sites.items[site].label) {
        builder->path.count--;
    }
    uint32_t node = FLAME_ROOT;
    for (size_t i = 0; i < builder->path.count; i++) {
        LabelId label = builder->path.items[i];
        const char *text = label == attribution->sites.items[site].label
                               ? shared_site_name(builder->comparison, builder->side, site)
                               : builder->shared_labels[label];
        if (!flame_descend(builder->flame, &node, text ? text : label_text(attribution, label),
                           block->size)) {
            break;
        }
    }
    return node;
}

static void add_side(Builder *builder, const ComparedSide *side) {
    const DeviceStudy *device = side->device;
    if (!device) {
        return;
    }
    builder->side = side;
    builder->shared_labels =
        find_shared_labels(builder->scratch, builder->comparison, device->study->attribution);
    bool by_category = !device->study->snapshot->tells.sites;
    KeyIds stacks = {.arena = builder->scratch};
    IndexVec leaves = {0};
    for (size_t i = 0; i < request_count(device->run); i++) {
        const Request *block = request_at(device->run, i);
        if (!is_allocated_at(block, side->moment)) {
            continue;
        }
        uint32_t id = key_id(&stacks, by_category ? device->categories[i]
                                                  : pair_key(block->stack, block->older));
        if (id == leaves.count) {
            const char *category = category_phrase(
                category_name_in(&device->study->user_categories, device->categories[i]));
            VEC_PUSH(builder->scratch, &leaves,
                     by_category ? flame_child(builder->flame, FLAME_ROOT, category)
                                 : find_leaf(builder, block));
        }
        FlameNode *leaf = &builder->flame->nodes.items[leaves.items[id]];
        *(side == &builder->comparison->before ? &leaf->before : &leaf->after) +=
            block_of(device->run, i).size;
    }
}

Flame *flame_of_changes(Arena *arena, const Comparison *comparison, FramesMode frames) {
    Flame *flame = flame_new(arena, "all changes", comparison->after.at.bytes[MEASURE_ALLOCATED]);
    flame->is_differential = true;
    Builder builder = {arena_new(arena), flame, comparison,
                       .frames = details_differ(comparison) && frames == FRAMES_ALL ? FRAMES_PYTHON
                                                                                    : frames};
    add_side(&builder, &comparison->before);
    add_side(&builder, &comparison->after);
    arena_free(builder.scratch);

    FlameNode *nodes = flame->nodes.items;
    for (uint32_t i = 0; i < flame->nodes.count; i++) {
        int64_t change = nodes[i].after - nodes[i].before;
        if (change != 0) {
            flame_add(flame, i, llabs(change), change > 0 ? COLOR_ADDED : COLOR_REMOVED);
        }
    }
    for (size_t i = flame->nodes.count - 1; i > FLAME_ROOT; i--) {
        nodes[nodes[i].parent].before += nodes[i].before;
        nodes[nodes[i].parent].after += nodes[i].after;
    }
    flame_finish(flame);
    return flame;
}
