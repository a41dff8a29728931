/* The program's modules with repeated ones folded, so that the 16 `mlp` of a model are one node. */
#ifndef SNAPVIZ_PROGRAM_STACKS_MODULE_TREE_H
#define SNAPVIZ_PROGRAM_STACKS_MODULE_TREE_H

#include "model/facts.h"

/* A position among the folded modules. */
typedef uint32_t FoldId;

/* It stands for what is outside any module, and is the parent of the outermost ones. */
enum { NO_FOLD = 0 };

/* The modules of one class that have one folded name, and whose parents are folded together. */
typedef struct {
    const char *name; /* "LlamaForCausalLM.model.layers.*.mlp"; NULL for NO_FOLD */
    const char *class_name;
    /* For legends and sentences: "model.layers.*.mlp". It starts with the outermost module's class
     * only in a program that has several models. */
    const char *brief;
    FoldId parent; /* it has a lower id */
    /* The level at which people speak of a model. Within a repeated block it is the block's own
     * child, such as `mlp` for `mlp.up_proj`. Elsewhere it is this module itself. */
    FoldId part;
    int64_t count; /* of the modules that it stands for */
} FoldedModule;

typedef struct {
    VEC(FoldedModule) folds; /* NO_FOLD is always there */
    FoldId *of_module;       /* by ModuleId */
    IndexVec in_order;       /* all but NO_FOLD, each one followed by those within it */
} ModuleTree;

ModuleTree module_tree_new(Arena *arena, const ProgramFacts *facts);

static inline bool has_modules(const ModuleTree *tree) {
    return tree->folds.count > 1;
}

static inline const FoldedModule *fold_at(const ModuleTree *tree, FoldId fold) {
    return &tree->folds.items[fold];
}

static inline FoldId part_of_module(const ModuleTree *tree, ModuleId module) {
    return fold_at(tree, tree->of_module[module])->part;
}

#endif
