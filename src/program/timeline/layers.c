#include "program/timeline/layers.h"

#include "base/text.h"
#include "program/timeline/repeats.h"

/* diffusers checkpoints the members of these lists, and not the larger blocks that hold them. */
static bool is_unit_of_diffusers(const ProgramFacts *facts, const Module *module) {
    const char *list = facts->modules.items[module->parent].name;
    return module->package && text_equal(module->package, "diffusers") && list &&
           (ends_with(list, ".resnets") || ends_with(list, ".attentions"));
}

/* The outermost repeated module counts, unless it is a single operator such as a Linear. */
static ModuleId *find_blocks(Arena *arena, const ProgramFacts *facts) {
    ModuleId *block_of = NEW_ARRAY(arena, ModuleId, facts->modules.count);
    bool *has_parts = NEW_ARRAY(arena, bool, facts->modules.count);
    for (ModuleId id = 1; id < facts->modules.count; id++) {
        has_parts[facts->modules.items[id].parent] = true;
    }
    for (ModuleId id = 1; id < facts->modules.count; id++) {
        const Module *module = &facts->modules.items[id];
        bool is_operator =
            !has_parts[id] && module->torch_class && !text_equal(module->torch_class, "Module");
        bool is_outermost = module->is_block && !is_operator && block_of[module->parent] == 0;
        block_of[id] =
            is_outermost || is_unit_of_diffusers(facts, module) ? id : block_of[module->parent];
    }
    return block_of;
}

LayerFinder layer_finder_new(Arena *arena, const Program *program, const ModuleId *modules) {
    return (LayerFinder){arena, program, modules,
                         modules ? find_blocks(arena, &program->recording->snapshot->facts) : NULL,
                         NEW_ARRAY(arena, uint32_t, program->cues->line_count)};
}

/* The members of one list that run one after another make up a stack. */
static void add_recorded_blocks(LayerFinder *finder, RequestRange all) {
    const Module *modules = finder->program->recording->snapshot->facts.modules.items;
    ModuleId last = 0;
    uint32_t stack = 0;
    for (uint32_t i = all.first; i < all.end; i++) {
        ModuleId block = finder->block_of[finder->modules[i]];
        if (block == 0 || !is_traced(request_at(finder->program->run, i))) {
            continue;
        }
        if (block != last || finder->block_of[finder->modules[i - 1]] != block) {
            stack += last != 0 && (modules[block].parent != modules[last].parent || block < last);
            VEC_PUSH(finder->arena, &finder->layers, (Layer){{i}, stack});
        }
        VEC_LAST(&finder->layers).requests.end = i + 1;
        last = block;
    }
}

/* The products with weights that a part begins with, on its first line. */
static IndexVec leading_products(Arena *arena, const Program *program, RequestRange part) {
    IndexVec products = {0};
    for (uint32_t i = part.first; i < part.end; i++) {
        if (is_routine(program, i) &&
            line_of_request(program, i) != line_of_request(program, part.first)) {
            break;
        }
        if (applies_weight(program, i)) {
            VEC_PUSH(arena, &products, i);
        }
    }
    return products;
}

/* In an nn.Sequential, the Linear that ends one layer and the one that begins the next are one
 * line, and the cut falls before both. The last part is then only the end of the last layer. */
static void cut_between_products(Arena *arena, const Program *program, IndexVec *starts,
                                 uint32_t end) {
    if (starts->count < 3) {
        return;
    }
    size_t opening = leading_products(arena, program, (RequestRange){starts->items[0], end}).count;
    size_t closing = leading_products(arena, program, (RequestRange){VEC_LAST(starts), end}).count;
    size_t both = leading_products(arena, program, (RequestRange){starts->items[1], end}).count;
    if (opening == 0 || closing == 0 || both != opening + closing) {
        return;
    }
    starts->count--;
    for (size_t i = 1; i < starts->count; i++) {
        IndexVec products = leading_products(arena, program, (RequestRange){starts->items[i], end});
        starts->items[i] =
            products.count == both ? products.items[closing - 1] + 1 : starts->items[i];
    }
}

static void add_stack(LayerFinder *finder, RequestRange range, bool ends_early) {
    Arena *scratch = arena_new(finder->arena);
    IndexVec starts = cut_at_first_line(scratch, finder->program, range, NULL);
    /* A layer may pass its first line twice, as one that begins and ends with a Linear does. */
    size_t period = period_of_parts(scratch, finder->program, &starts, range.end, ends_early);
    if (period == 0) {
        cut_between_products(scratch, finder->program, &starts, range.end);
        period = 1;
    }
    uint32_t stack = finder->layers.count > 0 ? VEC_LAST(&finder->layers).stack + 1 : 0;
    for (size_t i = 0; starts.count > period && i < starts.count; i += period) {
        uint32_t end = i + period < starts.count ? starts.items[i + period] : range.end;
        VEC_PUSH(finder->arena, &finder->layers, (Layer){{starts.items[i], end}, stack});
    }
    arena_free(scratch);
}

/* Lines that come up again, and whatever lies between, make up a stack of layers. */
static void add_repeated_lines(LayerFinder *finder, RequestRange all, bool is_cut) {
    const Program *program = finder->program;
    for (uint32_t i = all.first; i < all.end; i++) {
        finder->last_request[line_of_request(program, i)] = i;
    }
    for (RequestRange range = {all.first}; range.first < all.end; range.first = range.end) {
        range.end = range.first + 1;
        for (uint32_t i = range.first; i < range.end; i++) {
            uint32_t last = finder->last_request[line_of_request(program, i)];
            range.end = is_routine(program, i) && last >= range.end ? last + 1 : range.end;
        }
        if (range.end - range.first > 2) {
            add_stack(finder, range, range.end == all.end && is_cut);
        }
    }
}

const LayerVec *layers_of_pass(LayerFinder *finder, const Pass *pass) {
    const Program *program = finder->program;
    RequestRange all = pass_requests(program, pass);
    finder->layers.count = 0;
    if (finder->modules) {
        add_recorded_blocks(finder, all);
    }
    if (finder->layers.count == 0) {
        add_repeated_lines(finder, all, visit_at(program, pass->end_visit - 1)->is_cut);
    }
    return &finder->layers;
}
