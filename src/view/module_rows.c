#include "view/module_rows.h"

#include "base/ranking.h"
#include "base/text.h"

#include <string.h>

enum {
    /* A module that holds less of the whole than this is not worth a row. */
    LEAST_PERCENT_OF_WHOLE = 1,
    /* A module with this much of its bytes in one child says little that the child does not. */
    WRAPPER_PERCENT = 90,
    /* A detail must be this many times larger than another module to take its row. */
    DETAIL_HANDICAP = 4,
};

typedef struct {
    ModuleRow row;
    uint32_t parent; /* or NO_INDEX */
    int64_t largest_child;
    bool is_shown;
} TreeNode;

typedef struct {
    Arena *arena;
    TreeNode *nodes; /* one for each of the totals */
    size_t count;
    IndexVec shown; /* largest first */
    ModuleRow rest;
    ModuleRowVec rows;
} RowChooser;

ModuleShare share_of_category(Category category) {
    switch (category) {
    case CATEGORY_PARAMETER:
        return SHARE_WEIGHTS;
    case CATEGORY_GRADIENT:
        return SHARE_GRADIENTS;
    case CATEGORY_OPTIMIZER_STATE:
        return SHARE_STATE;
    case CATEGORY_ACTIVATION:
        return SHARE_ACTIVATIONS;
    default:
        return SHARE_OTHER;
    }
}

static bool lies_within(const char *name, const char *outer) {
    return name && outer && starts_with(name, outer) && name[strlen(outer)] == '.';
}

static void add_row_to(ModuleRow *total, const ModuleRow *part) {
    total->bytes = add_checked(total->bytes, part->bytes);
    for (size_t share = 0; share < SHARE_COUNT; share++) {
        total->shares[share] += part->shares[share];
    }
}

static ModuleRow own_row(const ModuleTotal *module) {
    ModuleRow row = {.module = module, .name = module->name};
    for (size_t i = 0; i < module->categories.count; i++) {
        const NamedBytes *category = &module->categories.items[i];
        row.shares[share_of_category(category_named(category->name))] += category->bytes;
        row.bytes += category->bytes;
    }
    return row;
}

/* A summary keeps only the names, and lists each module before those within it. */
static void build_tree(RowChooser *chooser, const ModuleTotalVec *modules) {
    TreeNode *nodes = chooser->nodes;
    for (uint32_t i = 0; i < chooser->count; i++) {
        uint32_t parent = i == 0 ? NO_INDEX : i - 1;
        while (parent != NO_INDEX && !lies_within(modules->items[i].name, nodes[parent].row.name)) {
            parent = nodes[parent].parent;
        }
        nodes[i] = (TreeNode){own_row(&modules->items[i]), parent};
        add_row_to(&chooser->rest, &nodes[i].row);
    }
    for (size_t i = chooser->count; i-- > 0;) {
        if (nodes[i].parent != NO_INDEX) {
            TreeNode *parent = &nodes[nodes[i].parent];
            add_row_to(&parent->row, &nodes[i].row);
            parent->largest_child = max_i64(parent->largest_child, nodes[i].row.bytes);
        }
    }
}

/* An outermost module or a repeated block is worth its row even if one child fills it. */
static bool is_wrapper(const TreeNode *node) {
    return node->parent != NO_INDEX && !ends_with(node->row.name, "*") &&
           node->largest_child >= node->row.bytes / 100 * WRAPPER_PERCENT &&
           node->largest_child > 0;
}

bool is_list_class(const char *name) {
    return name && (text_equal(name, "ModuleList") || text_equal(name, "ModuleDict"));
}

static bool is_list(const TreeNode *node) {
    return node->parent != NO_INDEX && is_list_class(node->row.module->class_name);
}

/* It lies within a child of a repeated block, as `layers.*.mlp.up_proj` does. */
static bool is_detail(const TreeNode *node) {
    const char *star = strrchr(node->row.name, '*');
    return star && strchr(star, '.') != strrchr(star, '.');
}

/* A module holds no less than those within it, and wins a tie, so it is chosen before them. */
static void choose_nodes(RowChooser *chooser, size_t limit) {
    int64_t least = chooser->rest.bytes / 100 * LEAST_PERCENT_OF_WHOLE;
    int64_t *weights = NEW_ARRAY(chooser->arena, int64_t, chooser->count);
    for (size_t i = 0; i < chooser->count; i++) {
        const TreeNode *node = &chooser->nodes[i];
        bool is_worth_a_row = node->row.name && !is_wrapper(node) && !is_list(node) &&
                              (node->row.bytes >= least || node->parent == NO_INDEX);
        if (is_worth_a_row) {
            weights[i] = node->row.bytes / (is_detail(node) ? DETAIL_HANDICAP : 1);
        }
    }
    chooser->shown = rank_largest(chooser->arena, weights, chooser->count, limit);
    for (size_t i = 0; i < chooser->shown.count; i++) {
        chooser->nodes[chooser->shown.items[i]].is_shown = true;
    }
}

static uint32_t shown_parent(const RowChooser *chooser, uint32_t node) {
    uint32_t parent = chooser->nodes[node].parent;
    while (parent != NO_INDEX && !chooser->nodes[parent].is_shown) {
        parent = chooser->nodes[parent].parent;
    }
    return parent;
}

static void take_from(ModuleRow *rest, const ModuleRow *part) {
    rest->bytes -= part->bytes;
    for (size_t share = 0; share < SHARE_COUNT; share++) {
        rest->shares[share] -= part->shares[share];
    }
}

static void add_rows_within(RowChooser *chooser, uint32_t parent, size_t depth) {
    size_t last = SIZE_MAX;
    ModuleRow rest = parent == NO_INDEX ? (ModuleRow){0} : chooser->nodes[parent].row;
    for (size_t i = 0; i < chooser->shown.count; i++) {
        uint32_t node = chooser->shown.items[i];
        if (shown_parent(chooser, node) == parent) {
            ModuleRow row = chooser->nodes[node].row;
            row.depth = depth;
            row.name += parent == NO_INDEX ? 0 : strlen(chooser->nodes[parent].row.name) + 1;
            take_from(&rest, &row);
            last = chooser->rows.count;
            VEC_PUSH(chooser->arena, &chooser->rows, row);
            add_rows_within(chooser, node, depth + 1);
        }
    }
    if (last != SIZE_MAX && rest.bytes > 0) {
        rest.module = NULL;
        rest.name = "the rest";
        rest.depth = depth;
        last = chooser->rows.count;
        VEC_PUSH(chooser->arena, &chooser->rows, rest);
    }
    if (last != SIZE_MAX) {
        chooser->rows.items[last].is_last = true;
    }
}

static void add_remainder(RowChooser *chooser) {
    ModuleRow rest = chooser->rest;
    for (size_t i = 0; i < chooser->rows.count; i++) {
        if (chooser->rows.items[i].depth == 0) {
            take_from(&rest, &chooser->rows.items[i]);
        }
    }
    bool hides_modules = false;
    for (size_t i = 0; i < chooser->count; i++) {
        const TreeNode *node = &chooser->nodes[i];
        hides_modules |= node->parent == NO_INDEX && node->row.name && !node->is_shown;
    }
    rest.name = hides_modules ? "other modules, or outside any" : "outside any module";
    if (chooser->rows.count > 0 && rest.bytes > 0) {
        VEC_PUSH(chooser->arena, &chooser->rows, rest);
    }
}

ModuleRowVec module_rows(Arena *arena, const ModuleTotalVec *modules, size_t limit) {
    RowChooser chooser = {arena, NEW_ARRAY(arena, TreeNode, modules->count), modules->count};
    build_tree(&chooser, modules);
    choose_nodes(&chooser, limit - 1);
    /* Remainders take rows too, so the least of the modules give way until all fit. */
    for (;;) {
        chooser.rows.count = 0;
        add_rows_within(&chooser, NO_INDEX, 0);
        add_remainder(&chooser);
        if (chooser.rows.count <= limit || chooser.shown.count <= 1) {
            break;
        }
        chooser.nodes[chooser.shown.items[--chooser.shown.count]].is_shown = false;
    }
    return chooser.rows;
}
