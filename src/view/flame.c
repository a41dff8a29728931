#include "view/flame.h"

#include "base/ranking.h"
#include "base/units.h"
#include "workload/layout.h"

#include <inttypes.h>

enum { MOST_DRAWABLE_NODES = 100000, MINOR_FRACTION = 1000 };

uint32_t flame_child(Flame *flame, uint32_t parent, const char *label) {
    uint32_t label_id = intern_text(&flame->labels, label);
    uint32_t node = key_id(&flame->ids, pair_key(parent, label_id));
    if (node == flame->nodes.count) {
        uint32_t depth = parent == NO_INDEX ? 0 : flame->nodes.items[parent].depth + 1;
        VEC_PUSH(flame->arena, &flame->nodes,
                 (FlameNode){.parent = parent, .label = label_id, .depth = depth});
    }
    return node;
}

bool flame_descend(Flame *flame, uint32_t *node, const char *label, int64_t block_size) {
    if (flame->nodes.items[*node].depth == flame->deepest) {
        *node = flame_child(flame, *node, "deeper frames");
        return false;
    }
    bool may_branch =
        flame->nodes.count < MOST_DRAWABLE_NODES || block_size >= flame->minor_size ||
        key_is_known(&flame->ids, pair_key(*node, intern_text(&flame->labels, label)));
    *node = flame_child(flame, *node, may_branch ? label : "smaller stacks");
    return may_branch;
}

Flame *flame_new(Arena *arena, const char *root_label, int64_t total) {
    Flame *flame = NEW(arena, Flame);
    *flame = (Flame){.arena = arena,
                     .labels = {.arena = arena},
                     .ids = {.arena = arena},
                     .minor_size = total / MINOR_FRACTION,
                     .deepest = total == UNKNOWN ? UINT32_MAX : DEEPEST_DRAWABLE_ROW};
    flame_child(flame, NO_INDEX, root_label);
    return flame;
}

/* A weighted majority vote, which needs no count for each colour. */
static void vote(FlameNode *node, int64_t bytes, Color color) {
    node->color_lead += node->color == color ? bytes : -bytes;
    if (node->color_lead < 0) {
        node->color = color;
        node->color_lead = -node->color_lead;
    }
}

void flame_add(Flame *flame, uint32_t node, int64_t bytes, Color color) {
    flame->nodes.items[node].own_bytes += bytes;
    for (; node != NO_INDEX; node = flame->nodes.items[node].parent) {
        flame->nodes.items[node].bytes += bytes;
        vote(&flame->nodes.items[node], bytes, color);
    }
}

void flame_finish(Flame *flame) {
    Arena *scratch = arena_new(flame->arena);
    KeyedVec widest_first = {0};
    for (uint32_t i = 0; i < flame->nodes.count; i++) {
        FlameNode *node = &flame->nodes.items[i];
        if (node->color_lead < node->bytes / 4 * 3) {
            node->color = COLOR_MIXED;
        }
        if (i != FLAME_ROOT && node->bytes > 0) {
            VEC_PUSH(scratch, &widest_first, (Keyed){~(uint64_t)node->bytes, i});
        }
    }
    keyed_sort(scratch, &widest_first);
    for (size_t i = widest_first.count; i-- > 0;) {
        FlameNode *node = &flame->nodes.items[widest_first.items[i].index];
        node->next_sibling = flame->nodes.items[node->parent].first_child;
        flame->nodes.items[node->parent].first_child = widest_first.items[i].index;
    }
    arena_free(scratch);
}

typedef struct {
    Arena *scratch;
    Flame *flame;
    const DeviceStudy *device;
    const Bands *bands;
    FlameOptions options;
    KeyIds known_stacks; /* (node to start from, stack) */
    IndexVec leaves;
    IndexVec path;
} Builder;

static void add_block(Builder *builder, uint32_t top, size_t index, Color color) {
    const Attribution *attribution = builder->device->study->attribution;
    const Request *request = request_at(builder->device->run, index);
    Placed block = block_of(builder->device->run, index);
    SiteId site = site_of(attribution, request);
    uint32_t id =
        key_id(&builder->known_stacks, pair_key(top, request->stack * 2 + (site == SITE_OLDER)));
    if (id == builder->leaves.count) {
        stack_path(builder->scratch, attribution, request->stack, site, builder->options.frames,
                   &builder->path);
        uint32_t node = top;
        for (size_t i = 0; i < builder->path.count; i++) {
            const char *label = label_text(attribution, builder->path.items[i]);
            if (!flame_descend(builder->flame, &node, label, block.size)) {
                break;
            }
        }
        VEC_PUSH(builder->scratch, &builder->leaves, node);
    }
    flame_add(builder->flame, builder->leaves.items[id], block.size, color);
}

static uint32_t top_node(Builder *builder, size_t index) {
    const Attribution *attribution = builder->device->study->attribution;
    const Run *run = builder->device->run;
    const char *label = NULL;
    switch (builder->options.top_level) {
    case GROUP_BY_DEFAULT:
        return FLAME_ROOT;
    case GROUP_BY_SITE:
        label = site_at(attribution, site_of(attribution, request_at(run, index))).text;
        break;
    case GROUP_BY_ALLOCATION:
        label = arena_printf(builder->scratch, "block 0x%" PRIx64, block_of(run, index).address);
        break;
    default:
        label = builder->bands->bands.items[band_of(builder->bands, index)].name;
    }
    return flame_child(builder->flame, FLAME_ROOT, label);
}

static void add_segment(Builder *builder, const LaidSegment *laid) {
    Flame *flame = builder->flame;
    const Segment *segment = &laid->segment;
    uint32_t node = flame_child(flame, FLAME_ROOT, stream_name(builder->scratch, segment->stream));
    node = flame_child(flame, node,
                       arena_printf(builder->scratch, "segment 0x%" PRIx64, segment->address));
    for (size_t i = 0; i < laid->block_count; i++) {
        uint32_t index = laid->blocks[i];
        if (is_allocated_at(request_at(builder->device->run, index), builder->options.moment)) {
            add_block(builder, flame_child(flame, node, "active_allocated"), index,
                      color_of_allocation(builder->bands, index));
        } else {
            add_block(builder, flame_child(flame, node, "active_pending_free"), index,
                      COLOR_PENDING);
        }
    }
    flame_add(flame, flame_child(flame, node, "inactive"), laid->usage.free, COLOR_FREE);
}

Flame *flame_of_device(Arena *arena, const DeviceStudy *device, const Bands *bands,
                       FlameOptions options) {
    const Run *run = device->run;
    if (options.top_level == GROUP_BY_SEGMENT && !device->study->snapshot->tells.allocator) {
        options.top_level = GROUP_BY_DEFAULT;
    }
    bool by_segment = options.top_level == GROUP_BY_SEGMENT;
    Flame *flame =
        flame_new(arena, by_segment ? "all reserved memory" : "all allocated memory",
                  options.keeps_every_branch ? UNKNOWN : run_totals(run, options.moment).allocated);
    Arena *scratch = arena_new(arena);
    Builder builder = {scratch, flame, device, bands, options, .known_stacks = {.arena = scratch}};
    if (by_segment) {
        Layout layout = layout_at(scratch, run, options.moment);
        for (size_t i = 0; i < layout.segments.count; i++) {
            add_segment(&builder, &layout.segments.items[i]);
        }
    }
    for (uint32_t i = NO_INDEX; !by_segment && next_allocated(run, options.moment, &i);) {
        add_block(&builder, top_node(&builder, i), i, color_of_allocation(bands, i));
    }
    arena_free(scratch);
    flame_finish(flame);
    return flame;
}
