#include "load/schema/recorder_program.h"

#include "base/text.h"
#include "load/limits.h"

static const char *const frameworks[] = {"trainer", "lightning", "fabric", "accelerate", NULL};
static const char *const precisions[] = {"float32", "mixed", "half", NULL};

/* No batch or accumulation comes near it, and the product of three still fits. */
enum { LARGEST_SETTING = 1 << 20 };

ModuleId key_module(KeyDict dict, const char *key, const ProgramFacts *facts) {
    return facts->modules.count > 0 ? (ModuleId)key_ordinal(dict, key, facts->modules.count - 1)
                                    : 0;
}

/* Until name_modules() has run, a module's name is only the one that its parent has for it. */
static void read_modules(KeyDict key, Arena *scratch, ProgramFacts *facts) {
    IndexVec depths = {0};
    ListWalk list = key_list(key, "modules");
    for (KeyDict item = key; key_list_next(&list, &item);) {
        if (facts->modules.count == 0) {
            VEC_PUSH(key.arena, &facts->modules, (Module){0});
            VEC_PUSH(scratch, &depths, 0);
        }
        ModuleId parent = key_module(item, "parent", facts);
        Module module = {
            .name = key_text(item, "name", "?"),
            .class_name = key_text(item, "class", "Module"),
            .torch_class = key_text(item, "torch_class", "Module"),
            .package = key_text(item, "package", NULL),
            .held_by = key_text(item, "held_by", NULL),
            .parent = depths.items[parent] < MAX_NESTING ? parent : 0,
            .marker = (uint32_t)key_ordinal(item, "marker", LAST_MARKER),
        };
        uint32_t depth = depths.items[module.parent] + 1;
        VEC_PUSH(scratch, &depths, depth);
        VEC_PUSH(key.arena, &facts->modules, module);
    }
}

static bool is_in_a_list(const Module *module, const Module *parent) {
    bool is_numbered = module->name[strspn(module->name, "0123456789")] == '\0';
    return module->parent != 0 &&
           (is_numbered || is_of_kind(parent, "Sequential") || is_of_kind(parent, "ModuleList"));
}

static void find_blocks(Arena *scratch, ProgramFacts *facts) {
    Module *modules = facts->modules.items;
    Interner classes = {.arena = scratch};
    KeyIds families = {.arena = scratch};
    ModuleId *eldest = NEW_ARRAY(scratch, ModuleId, facts->modules.count); /* by family */
    for (ModuleId id = 1; id < facts->modules.count; id++) {
        Module *module = &modules[id];
        if (!is_in_a_list(module, &modules[module->parent])) {
            continue;
        }
        uint32_t class_id = intern_text(&classes, module->class_name);
        uint32_t family = key_id(&families, pair_key(module->parent, class_id));
        if (eldest[family] == 0) {
            eldest[family] = id;
        } else {
            module->is_block = true;
            modules[eldest[family]].is_block = true;
        }
    }
}

static const char *name_below(Arena *arena, const char *parent, const char *own) {
    return shorten(arena, arena_printf(arena, "%s.%s", parent, own), LONGEST_RECORDED_NAME);
}

static void name_modules(Arena *arena, ProgramFacts *facts) {
    for (ModuleId id = 1; id < facts->modules.count; id++) {
        Module *module = &facts->modules.items[id];
        const Module *parent = &facts->modules.items[module->parent];
        if (module->parent == 0) {
            module->name = module->class_name;
            module->folded = module->class_name;
        } else {
            const char *own = module->name;
            module->name = name_below(arena, parent->name, own);
            module->folded = name_below(arena, parent->folded, module->is_block ? "*" : own);
        }
    }
}

static void read_optimizers(KeyDict key, ProgramFacts *facts) {
    ListWalk list = key_list(key, "optimizers");
    for (KeyDict item = key; key_list_next(&list, &item);) {
        OptimizerFacts optimizer = {
            .class_name = key_text(item, "class", "Optimizer"),
            .package = key_text(item, "package", NULL),
            .is_fused = key_answer(item, "is_fused"),
            .uses_foreach = key_answer(item, "uses_foreach"),
            .has_momentum = key_answer(item, "has_momentum"),
            .is_amsgrad = key_answer(item, "is_amsgrad"),
            .has_stepped = key_answer(item, "has_stepped"),
            .is_planned = key_flag(item, "is_planned"),
        };
        VEC_PUSH(key.arena, &facts->optimizers, optimizer);
    }
}

static void read_weights(KeyDict key, ProgramFacts *facts) {
    int64_t room = MAX_SIZE; /* so that no sum of the weights, or of a few copies, overflows */
    ListWalk list = key_list(key, "weights");
    for (KeyDict item = key; key_list_next(&list, &item);) {
        int64_t device = key_count(item, "device");
        Weight weight = {
            .name = key_text(item, "name", "parameter"),
            .module = key_module(item, "module", facts),
            .shape = key_shape(item),
            .bytes = key_count(item, "bytes"),
            .device = device >= 0 && device < MAX_DEVICES ? (int)device : HOST_DEVICE,
            .optimizer = (uint32_t)key_ordinal(item, "optimizer", facts->optimizers.count),
            .is_buffer = key_flag(item, "is_buffer"),
            .is_trained = key_flag(item, "is_trained"),
            .is_tied = key_flag(item, "is_tied"),
        };
        if (weight.bytes != UNKNOWN && weight.bytes <= room) {
            room -= weight.bytes;
            VEC_PUSH(key.arena, &facts->weights, weight);
        }
    }
}

static const char *one_of(KeyDict dict, const char *key, const char *const *words) {
    const char *text = key_text(dict, key, "");
    while (*words && !text_equal(*words, text)) {
        words++;
    }
    return *words;
}

static Setup read_setup(KeyDict setup) {
    return (Setup){
        .framework = one_of(setup, "framework", frameworks),
        .precision = one_of(setup, "precision", precisions),
        .attention = key_text(setup, "attention", NULL),
        .batch = key_ordinal(setup, "batch", LARGEST_SETTING),
        .accumulation = key_ordinal(setup, "accumulation", LARGEST_SETTING),
        .eval_batch = key_ordinal(setup, "eval_batch", LARGEST_SETTING),
        .evaluates = key_answer(setup, "evaluates"),
        .gathers_logits = key_answer(setup, "gathers_logits"),
        .clips_gradients = key_answer(setup, "clips_gradients"),
        .steps_by_hand = key_answer(setup, "steps_by_hand"),
        .checkpointing_is_on = key_answer(setup, "checkpointing_is_on"),
        .checkpointing_ran = key_answer(setup, "checkpointing_ran"),
        .is_compiled = key_answer(setup, "is_compiled"),
        .can_checkpoint = key_answer(setup, "can_checkpoint"),
        .can_use_sdpa = key_answer(setup, "can_use_sdpa"),
        .is_in_training_mode = key_answer(setup, "is_in_training_mode"),
        .had_grad_at_oom = key_answer(setup, "had_grad_at_oom"),
        .was_building_model = key_flag(setup, "was_building_model"),
        .input = key_shape(key_dict(setup, "input")),
        .eval_input = key_shape(key_dict(setup, "eval_input")),
        .largest_input = key_shape(key_dict(setup, "largest_input")),
    };
}

ProgramFacts recorder_program_read(KeyDict key) {
    ProgramFacts facts = {.setup = read_setup(key_dict(key, "setup"))};
    Arena *scratch = arena_new(key.arena);
    read_modules(key, scratch, &facts);
    find_blocks(scratch, &facts);
    arena_free(scratch);
    name_modules(key.arena, &facts);
    read_optimizers(key, &facts);
    read_weights(key, &facts);
    return facts;
}
