#include "program/stacks/module_tree.h"

#include "base/interner.h"
#include "base/text.h"

#include <string.h>

/* What is needed of a fold only while the tree is built. */
typedef struct {
    uint32_t name_id;
    FoldId outermost;
    uint32_t descendants;
    bool is_repeated;
    bool is_within_block;
} Draft;

typedef struct {
    Arena *arena;
    Arena *scratch;
    ModuleTree tree;
    Draft *drafts;   /* by FoldId */
    IndexVec shares; /* by name: how many folds have it */
} TreeBuilder;

static void add_fold(TreeBuilder *builder, const Module *module, uint32_t name_id) {
    FoldId id = (FoldId)builder->tree.folds.count;
    FoldId parent = builder->tree.of_module[module->parent];
    VEC_PUSH(builder->arena, &builder->tree.folds,
             (FoldedModule){module->folded, module->class_name, .parent = parent});
    builder->drafts[id] = (Draft){
        .name_id = name_id,
        .outermost = parent == NO_FOLD ? id : builder->drafts[parent].outermost,
        .is_repeated = module->is_block,
    };
    if (name_id == builder->shares.count) {
        VEC_PUSH(builder->scratch, &builder->shares, 0);
    }
    builder->shares.items[name_id]++;
}

static void fold_modules(TreeBuilder *builder, const ProgramFacts *facts) {
    Interner names = {.arena = builder->scratch};
    Interner classes = {.arena = builder->scratch};
    Interner keys = {.arena = builder->scratch};
    ModuleTree *tree = &builder->tree;
    for (ModuleId id = 1; id < facts->modules.count; id++) {
        const Module *module = &facts->modules.items[id];
        uint32_t name_id = intern_text(&names, module->folded);
        uint32_t class_id = intern_text(&classes, module->class_name ? module->class_name : "");
        uint32_t key[] = {tree->of_module[module->parent], name_id, class_id};
        FoldId fold = intern(&keys, key, sizeof key) + 1;
        if (fold == tree->folds.count) {
            add_fold(builder, module, name_id);
        }
        tree->of_module[id] = fold;
        tree->folds.items[fold].count++;
    }
    for (FoldId fold = (FoldId)tree->folds.count - 1; fold != NO_FOLD; fold--) {
        builder->drafts[fold_at(tree, fold)->parent].descendants +=
            builder->drafts[fold].descendants + 1;
    }
}

/* Each fold takes the next free place in its parent's stretch, and leaves room for its own. */
static void put_in_order(TreeBuilder *builder) {
    ModuleTree *tree = &builder->tree;
    uint32_t *next_place = NEW_ARRAY(builder->scratch, uint32_t, tree->folds.count);
    VEC_RESERVE(builder->arena, &tree->in_order, tree->folds.count);
    tree->in_order.count = tree->folds.count - 1;
    for (FoldId fold = 1; fold < tree->folds.count; fold++) {
        uint32_t *place = &next_place[fold_at(tree, fold)->parent];
        tree->in_order.items[*place] = fold;
        next_place[fold] = *place + 1;
        *place += builder->drafts[fold].descendants + 1;
    }
}

/* The layers of a Sequential are repeated too, but only one that has parts counts as a block. */
static bool is_block(const Draft *draft) {
    return draft->is_repeated && draft->descendants > 0;
}

static void find_parts(TreeBuilder *builder) {
    for (FoldId id = 1; id < builder->tree.folds.count; id++) {
        FoldedModule *fold = &builder->tree.folds.items[id];
        Draft *draft = &builder->drafts[id];
        const Draft *parent = &builder->drafts[fold->parent];
        draft->is_within_block = is_block(parent) || parent->is_within_block;
        bool is_detail = parent->is_within_block && !is_block(parent) && !is_block(draft);
        fold->part = is_detail ? fold_at(&builder->tree, fold->parent)->part : id;
    }
}

/* An outermost module with nothing in it, such as a loss, is no model. */
static size_t count_models(const TreeBuilder *builder) {
    size_t models = 0;
    for (FoldId id = 1; id < builder->tree.folds.count; id++) {
        models += builder->drafts[id].outermost == id && builder->drafts[id].descendants > 0;
    }
    return models;
}

static const char *name_below(const char *name, const char *outer) {
    size_t length = strlen(outer);
    return starts_with(name, outer) && name[length] == '.' ? name + length + 1 : name;
}

static void choose_brief_names(TreeBuilder *builder) {
    bool has_one_model = count_models(builder) == 1;
    for (FoldId id = 1; id < builder->tree.folds.count; id++) {
        FoldedModule *fold = &builder->tree.folds.items[id];
        const Draft *draft = &builder->drafts[id];
        const char *outermost = fold_at(&builder->tree, draft->outermost)->name;
        fold->brief = has_one_model ? name_below(fold->name, outermost) : fold->name;
        if (builder->shares.items[draft->name_id] > 1 && fold->class_name) {
            fold->brief = arena_printf(builder->arena, "%s [%s]", fold->brief, fold->class_name);
        }
    }
}

ModuleTree module_tree_new(Arena *arena, const ProgramFacts *facts) {
    size_t most_folds = facts->modules.count + 1;
    TreeBuilder builder = {.arena = arena, .scratch = arena_new(arena)};
    builder.drafts = NEW_ARRAY(builder.scratch, Draft, most_folds);
    builder.tree.of_module = NEW_ARRAY(arena, FoldId, most_folds);
    VEC_PUSH(arena, &builder.tree.folds, (FoldedModule){.brief = "outside any module"});
    fold_modules(&builder, facts);
    put_in_order(&builder);
    find_parts(&builder);
    choose_brief_names(&builder);
    arena_free(builder.scratch);
    return builder.tree;
}
