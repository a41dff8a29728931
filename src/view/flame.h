/* A tree of who holds memory: each node is a frame, reached through its callers. */
#ifndef SNAPVIZ_VIEW_FLAME_H
#define SNAPVIZ_VIEW_FLAME_H

#include "base/key_ids.h"
#include "view/bands.h"

typedef struct {
    uint32_t parent;
    uint32_t label;
    uint32_t depth;
    uint32_t first_child; /* 0 for none; set by flame_finish(), widest first */
    uint32_t next_sibling;
    int64_t bytes;     /* its width, which includes its descendants' */
    int64_t own_bytes; /* of stacks that end here */
    int64_t before;    /* these two are for a differential flamegraph */
    int64_t after;
    int64_t color_lead; /* by how many bytes `color` is known to outweigh the rest */
    Color color;
} FlameNode;

/* In a differential flamegraph: the bytes added beneath a node. The rest of its width was freed. */
static inline int64_t flame_added(const FlameNode *node) {
    return (node->bytes + node->after - node->before) / 2;
}

enum { FLAME_ROOT = 0, DEEPEST_DRAWABLE_ROW = 160 };

typedef struct {
    Arena *arena;
    Interner labels;
    KeyIds ids;
    VEC(FlameNode) nodes; /* a parent comes before its children */
    bool is_differential;
    /* Once the tree is too large to draw, blocks below this size add no new branches. */
    int64_t minor_size;
    uint32_t deepest;
} Flame;

/* `total` is about the bytes that will be added; UNKNOWN keeps every branch, however deep. */
Flame *flame_new(Arena *arena, const char *root_label, int64_t total);
/* Finds or adds a child. */
uint32_t flame_child(Flame *flame, uint32_t parent, const char *label);
/* Steps `node` to that child on behalf of a block. Returns false if it stopped at a remainder. */
bool flame_descend(Flame *flame, uint32_t *node, const char *label, int64_t block_size);
/* Adds bytes to a node and to all its ancestors. */
void flame_add(Flame *flame, uint32_t node, int64_t bytes, Color color);
void flame_finish(Flame *flame);

static inline const char *flame_label(const Flame *flame, uint32_t node) {
    return interned_bytes(&flame->labels, flame->nodes.items[node].label);
}

typedef struct {
    Moment moment;
    FramesMode frames;
    Grouping top_level; /* GROUP_BY_DEFAULT for none */
    bool keeps_every_branch;
} FlameOptions;

/* Adds up to the allocated bytes; with GROUP_BY_SEGMENT, to the reserved ones. */
Flame *flame_of_device(Arena *arena, const DeviceStudy *device, const Bands *bands,
                       FlameOptions options);

#endif
