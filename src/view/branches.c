#include "view/branches.h"

#include "base/units.h"

typedef struct {
    Arena *arena;
    const Flame *flame;
    int64_t least;
    BranchVec rows;
} Walk;

static void add_row(Walk *walk, Branch row) {
    row.frame = arena_copy_text(walk->arena, row.frame);
    VEC_PUSH(walk->arena, &walk->rows, row);
}

/* Adds the callees that hold all of a node's bytes, and returns the last of them. */
static uint32_t add_chain(Walk *walk, uint32_t node, Branch row) {
    const FlameNode *nodes = walk->flame->nodes.items;
    row.continues = true;
    while (nodes[node].first_child && nodes[nodes[node].first_child].bytes == nodes[node].bytes) {
        node = nodes[node].first_child;
        row.frame = flame_label(walk->flame, node);
        add_row(walk, row);
    }
    return node;
}

/* Recurses no deeper than the flame's DEEPEST_DRAWABLE_ROW. */
static void add_node(Walk *walk, uint32_t node, size_t depth, bool is_last) {
    const FlameNode *nodes = walk->flame->nodes.items;
    Branch row = {flame_label(walk->flame, node), nodes[node].bytes, depth, is_last};
    add_row(walk, row);
    node = node == FLAME_ROOT ? node : add_chain(walk, node, row);

    int64_t left = nodes[node].bytes;
    uint32_t child = nodes[node].first_child;
    for (; child && nodes[child].bytes >= walk->least; child = nodes[child].next_sibling) {
        left -= nodes[child].bytes;
        add_node(walk, child, depth + 1, left == 0);
    }
    if (left == 0 || (left == nodes[node].bytes && node != FLAME_ROOT)) {
        return;
    }
    int64_t lesser = nodes[node].own_bytes > 0;
    for (; child; child = nodes[child].next_sibling) {
        lesser++;
    }
    ShortText name = left == nodes[node].own_bytes ? (ShortText){"the frame itself"}
                                                   : counted(lesser, "other stack");
    add_row(walk, (Branch){name.text, left, depth + 1, .is_last = true});
}

BranchVec flame_branches(Arena *arena, const Flame *flame, int least_percent) {
    int64_t total = flame->nodes.items[FLAME_ROOT].bytes;
    Walk walk = {arena, flame, max_i64(total / 100 * least_percent, 1)};
    add_node(&walk, FLAME_ROOT, 0, true);
    return walk.rows;
}
