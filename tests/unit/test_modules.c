/* How modules are folded, and which of them get a row. */
#include "support/harness.h"

#include "program/stacks/module_tree.h"
#include "view/module_rows.h"

static Module modules[] = {
    {0},
    {"Net", "Net", "Net"},
    {"Net.layers", "Net.layers", "ModuleList", .parent = 1},
    {"Net.layers.0", "Net.layers.*", "Block", .parent = 2, .is_block = true},
    {"Net.layers.1", "Net.layers.*", "Block", .parent = 2, .is_block = true},
    {"Net.head", "Net.head", "Linear", .parent = 1},
    {"Net.layers.0.mlp", "Net.layers.*.mlp", "Dense", .parent = 3},
    {"Net.layers.1.mlp", "Net.layers.*.mlp", "Experts", .parent = 4},
    {"Net.layers.0.mlp.up", "Net.layers.*.mlp.up", "Linear", .parent = 6},
    {"Loss", "Loss", "Loss"},
};

static ModuleTree example_tree(Arena *arena) {
    return module_tree_new(arena, &(ProgramFacts){.modules = {modules, COUNT_OF(modules)}});
}

static void siblings_of_one_class_are_folded(void **state) {
    ModuleTree tree = example_tree(*state);
    assert_int_equal(tree.of_module[3], tree.of_module[4]);
    assert_int_equal(fold_at(&tree, tree.of_module[3])->count, 2);
    assert_int_not_equal(tree.of_module[6], tree.of_module[7]);
}

static void each_module_is_followed_by_those_within_it(void **state) {
    const char *const expected[] = {"Net",
                                    "layers",
                                    "layers.*",
                                    "layers.*.mlp [Dense]",
                                    "layers.*.mlp.up",
                                    "layers.*.mlp [Experts]",
                                    "head",
                                    "Loss"};
    ModuleTree tree = example_tree(*state);
    assert_int_equal(tree.in_order.count, COUNT_OF(expected));
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        assert_string_equal(fold_at(&tree, tree.in_order.items[i])->brief, expected[i]);
    }
}

static void a_part_is_the_child_of_a_repeated_block(void **state) {
    ModuleTree tree = example_tree(*state);
    assert_int_equal(part_of_module(&tree, 8), tree.of_module[6]);
    assert_int_equal(part_of_module(&tree, 3), tree.of_module[3]);
    assert_int_equal(part_of_module(&tree, 5), tree.of_module[5]);
    assert_int_equal(part_of_module(&tree, 0), NO_FOLD);
}

static void add_total(Arena *arena, ModuleTotalVec *totals, const char *name, int64_t bytes) {
    ModuleTotal total = {name, "Class", 1, bytes};
    VEC_PUSH(arena, &total.categories, (NamedBytes){"activation", bytes});
    VEC_PUSH(arena, totals, total);
}

static void rows_skip_wrappers_and_add_up_to_the_whole(void **state) {
    ModuleTotalVec totals = {0};
    add_total(*state, &totals, "Net", 0);
    add_total(*state, &totals, "Net.body", 0);
    add_total(*state, &totals, "Net.body.*", 100);
    add_total(*state, &totals, "Net.body.*.mlp", 5000);
    add_total(*state, &totals, "Net.head", 9000);
    add_total(*state, &totals, "Network", 30);
    add_total(*state, &totals, NULL, 700);
    const struct {
        const char *name;
        size_t depth;
        int64_t bytes;
    } expected[] = {{"Net", 0, 14100},
                    {"head", 1, 9000},
                    {"body.*", 1, 5100},
                    {"other modules, or outside any", 0, 730}};
    ModuleRowVec rows = module_rows(*state, &totals, COUNT_OF(expected));
    assert_int_equal(rows.count, COUNT_OF(expected));
    for (size_t i = 0; i < rows.count; i++) {
        assert_string_equal(rows.items[i].name, expected[i].name);
        assert_int_equal(rows.items[i].depth, expected[i].depth);
        assert_int_equal(rows.items[i].bytes, expected[i].bytes);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(siblings_of_one_class_are_folded),
        TEST(each_module_is_followed_by_those_within_it),
        TEST(a_part_is_the_child_of_a_repeated_block),
        TEST(rows_skip_wrappers_and_add_up_to_the_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
