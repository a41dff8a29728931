#include "support/harness.h"

#include "base/index_set.h"
#include "base/ordered_set.h"
#include "base/parallel.h"
#include "base/ranking.h"
#include "base/text.h"
#include "base/units.h"

static void sizes_print_in_binary_units(void **state) {
    (void)state;
    assert_string_equal(size_text(0).text, "0 B");
    assert_string_equal(size_text(1023).text, "1023 B");
    assert_string_equal(size_text(1536).text, "1.50 KiB");
    assert_string_equal(size_text(GIB - 1).text, "1.00 GiB");
    assert_string_equal(size_text(23281500672).text, "21.7 GiB");
    assert_string_equal(size_text(UNKNOWN).text, "not recorded");
    assert_string_equal(change_text(-100 * MIB).text, "-100 MiB");
    assert_string_equal(tick_size_text(3 * GIB / 2).text, "1.5 GiB");
    assert_string_equal(count_text(-1234567).text, "-1,234,567");
}

static void sizes_are_read_exactly(void **state) {
    (void)state;
    static const struct {
        const char *text;
        int64_t bytes;
    } good[] = {{"40GiB", 40 * GIB},   {"40g", 40 * GIB},
                {"40GB", 40000000000}, {"1.5mib", 3 * MIB / 2},
                {"0.1gb", 100000000},  {"9007199254740993", 9007199254740993}};
    static const char *const bad[] = {"", "lots", "-1", "1.5", "4GiBs", "99999999999P", "1e3", "."};
    int64_t bytes;
    for (size_t i = 0; i < COUNT_OF(good); i++) {
        assert_true(parse_size(good[i].text, &bytes));
        assert_int_equal(bytes, good[i].bytes);
    }
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        assert_false(parse_size(bad[i], &bytes));
    }
}

static void a_size_that_is_rounded_up_prints_as_itself(void **state) {
    (void)state;
    for (int64_t bytes = 1; bytes < MAX_SIZE; bytes += bytes / 37 + 1) {
        int64_t rounded = size_rounded_up(bytes);
        int64_t typed;
        assert_in_range(rounded, bytes, bytes + bytes / 100 + 1);
        assert_true(parse_size(size_text(rounded).text, &typed));
        assert_int_equal(typed, rounded);
    }
}

static void names_sort_naturally_and_shorten_between_characters(void **state) {
    assert_true(natural_order("rank2.pickle", "rank10.pickle") < 0);
    assert_true(natural_order("step_9/rank10", "step_10/rank2") < 0);
    assert_true(natural_order("a01", "a1") != 0);
    assert_string_equal(shorten(*state, "ääää", 4), "ääää");
    assert_string_equal(shorten(*state, "äääää", 4), "äää…");
    assert_string_equal(path_tail("C:\\job\\model.py", 1), "model.py");
}

static void an_index_set_finds_the_nearest_members(void **state) {
    enum { BOUND = 9000 };
    IndexSet set = index_set_new(*state, BOUND);
    bool *members = NEW_ARRAY(*state, bool, BOUND);
    uint64_t seed = 3;
    for (int round = 0; round < 2000; round++) {
        uint32_t index = (uint32_t)random_below(&seed, 12) * 750 + (uint32_t)random_below(&seed, 2);
        members[index] = !members[index];
        (members[index] ? index_set_add : index_set_remove)(&set, index);
        uint32_t probe = (uint32_t)random_below(&seed, BOUND);
        uint32_t above = probe + 1;
        uint32_t below = probe;
        while (above < BOUND && !members[above]) {
            above++;
        }
        while (below != NO_INDEX && !members[below]) {
            below--;
        }
        assert_int_equal(index_set_after(&set, probe), above < BOUND ? above : NO_INDEX);
        assert_int_equal(index_set_up_to(&set, probe), below);
    }
}

/* Entries are in the order of their numbers, and each of the three parts decides some ties. */
static Ordered numbered(uint32_t number) {
    return (Ordered){number / 16, number / 4 % 4, number};
}

static uint32_t number_of(const Ordered *entry) {
    return entry ? entry->value : NO_INDEX;
}

static void an_ordered_set_finds_the_nearest_entries_as_it_fills_and_empties(void **state) {
    enum { BOUND = 600, ROUNDS = 8000 };
    OrderedSet set = {.arena = *state};
    IndexSet members = index_set_new(*state, BOUND);
    uint64_t seed = 7;
    for (int round = 0; round < ROUNDS; round++) {
        uint32_t number = (uint32_t)random_below(&seed, BOUND);
        bool is_filling = round < ROUNDS / 8 || round >= ROUNDS * 7 / 8;
        ordered_remove(&set, numbered(number));
        index_set_remove(&members, number);
        if (is_filling) {
            ordered_add(&set, numbered(number));
            index_set_add(&members, number);
        }
        uint32_t probe = (uint32_t)random_below(&seed, BOUND - 1);
        assert_int_equal(number_of(ordered_after(&set, numbered(probe))),
                         index_set_after(&members, probe));
        assert_int_equal(number_of(ordered_before(&set, numbered(probe + 1))),
                         index_set_up_to(&members, probe));
    }
}

static void ranking_picks_the_largest_in_order(void **state) {
    enum { COUNT = 500 };
    for (uint64_t round = 0, seed = 5; round < 200; round++) {
        int64_t weights[COUNT];
        for (size_t i = 0; i < COUNT; i++) {
            weights[i] = (int64_t)(random_below(&seed, 1 << 20) >>
                                   (round % 20) << random_below(&seed, 1 + round % 40));
        }
        size_t limit = random_below(&seed, 60);
        IndexVec ranked = rank_largest(*state, weights, COUNT, limit);
        for (size_t rank = 0; rank < limit; rank++) {
            size_t best = 0;
            for (size_t i = 0; i < COUNT; i++) {
                best = weights[i] > weights[best] ? i : best;
            }
            assert_int_equal(ranked.items[rank], best);
            weights[best] = 0;
        }
    }
}

static void count_release(void *resource) {
    ++**(int **)resource;
}

typedef struct {
    Arena *arena;
    int released;
} Acquirer;

static void acquire_then_fail(void *context) {
    Acquirer *holder = context;
    *(int **)arena_resource(arena_new(holder->arena), sizeof(int *), count_release) =
        &holder->released;
    arena_alloc(holder->arena, SIZE_MAX / 4, 8);
}

static void a_failure_leaves_everything_to_the_arena(void **state) {
    Acquirer holder = {arena_new(*state), 0};
    Error error;
    assert_false(attempt(acquire_then_fail, &holder, &error));
    assert_true(starts_with(error.message, "out of memory"));
    arena_free(holder.arena);
    assert_int_equal(holder.released, 1);
}

static void fail_from_five(void *context, size_t index) {
    (void)context;
    if (index >= 5) {
        fail(STATUS_BAD_INPUT, "%zu", index);
    }
}

static void run_failing_tasks(void *context) {
    parallel_for(100, 4, fail_from_five, context);
}

static void parallel_work_reports_its_first_failure(void **state) {
    Error error;
    assert_false(attempt(run_failing_tasks, *state, &error));
    assert_string_equal(error.message, "5");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(sizes_print_in_binary_units),
        TEST(sizes_are_read_exactly),
        TEST(a_size_that_is_rounded_up_prints_as_itself),
        TEST(names_sort_naturally_and_shorten_between_characters),
        TEST(an_index_set_finds_the_nearest_members),
        TEST(an_ordered_set_finds_the_nearest_entries_as_it_fills_and_empties),
        TEST(ranking_picks_the_largest_in_order),
        TEST(a_failure_leaves_everything_to_the_arena),
        TEST(parallel_work_reports_its_first_failure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
