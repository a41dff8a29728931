/* Leaks, suspects and garbage, on a few written-out events. */
#include "support/harness.h"

#include "support/script.h"

#include <string.h>

#define KEEPER "train.py:15:main"

static void assert_finds(Script *script, size_t leaks, size_t suspects, size_t garbage) {
    const DeviceSummary *summary = script_study(script)->summary;
    assert_int_equal(summary->leaks.count, leaks);
    assert_int_equal(summary->suspects.count, suspects);
    assert_int_equal(summary->garbage.count, garbage);
}

/* One step for each letter. After it '+' keeps a block, '=' keeps one and frees the oldest, '0'
 * frees all and keeps one, and '.' does nothing. */
static Script *training(Arena *arena, const char *steps, int64_t size) {
    Script *script = NEW(arena, Script);
    *script = script_new(arena);
    size_t *kept = NEW_ARRAY(arena, size_t, strlen(steps));
    size_t oldest = 0;
    size_t count = 0;
    for (const char *step = steps; *step; step++) {
        script_step(script);
        if (*step != '.') {
            kept[count++] = script_alloc(script, size, KEEPER);
        }
        for (size_t end = *step == '0' ? count - 1 : oldest + (*step == '='); oldest < end;) {
            script_free(script, kept[oldest++], "train.py:16:main");
        }
    }
    return script;
}

static void a_block_kept_in_each_step_is_a_leak_at_that_rate(void **state) {
    const GrowthVec *leaks = &script_study(training(*state, "++++++", MIB))->summary->leaks;
    assert_int_equal(leaks->count, 1);
    assert_string_equal(leaks->items[0].site.text, KEEPER);
    assert_int_equal(leaks->items[0].bytes_per_step, MIB);
    assert_int_equal(leaks->items[0].steps, 6);
}

static void too_few_steps_or_bytes_make_a_suspect(void **state) {
    assert_finds(training(*state, "+++", MIB), 0, 1, 0);
    assert_finds(training(*state, "++++++", 512), 0, 1, 0);
}

static void a_variable_that_is_bound_again_is_nothing(void **state) {
    assert_finds(training(*state, "+=======", MIB), 0, 0, 0);
}

static void growth_that_is_irregular_or_pauses_near_the_end_is_a_leak(void **state) {
    assert_finds(training(*state, "+..++.+...+.+", MIB), 1, 0, 0);
    assert_finds(training(*state, "++++++++++++...", MIB), 1, 0, 0);
    assert_finds(training(*state, "+++=+++=+++=", MIB), 1, 0, 0);
}

static void a_cache_that_has_filled_is_only_a_suspect(void **state) {
    assert_finds(training(*state, "+++++..........", MIB), 0, 1, 0);
    assert_finds(training(*state, "++++++++++++==", MIB), 0, 1, 0);
    assert_finds(training(*state, "++++++++++++...", 8 * KIB), 0, 1, 0);
}

static void what_is_given_back_again_and_again_is_garbage(void **state) {
    assert_finds(training(*state, "++++0+++0+++0+", MIB), 0, 0, 1);
}

enum { BATCHES = 6 };

static void gather(Script *script, size_t *results, const char *caller) {
    for (int batch = 0; batch < BATCHES; batch++) {
        script_scratch(script, MIB, "train.py:20:main");
        results[batch] = script_infer(script, caller);
    }
}

static void give_back(Script *script, const size_t *results) {
    for (int batch = 0; batch < BATCHES; batch++) {
        script_free(script, results[batch], "train.py:24:main");
    }
}

static void what_an_evaluation_gathers_is_a_leak_only_if_it_stays(void **state) {
    for (size_t gives_back = 0; gives_back < 2; gives_back++) {
        Script *script = training(*state, "....", MIB);
        size_t results[BATCHES];
        gather(script, results, "train.py:21:main");
        if (gives_back) {
            give_back(script, results);
        }
        assert_finds(script, 1 - gives_back, 0, gives_back);
    }
}

static void without_training_only_slices_that_are_joined_are_gathered(void **state) {
    for (size_t joins = 0; joins < 2; joins++) {
        Script script = script_new(*state);
        size_t results[BATCHES];
        gather(&script, results, "train.py:21:main");
        if (joins) {
            script_alloc(&script, BATCHES * MIB, "train.py:23:main");
        }
        give_back(&script, results);
        assert_finds(&script, 1 - joins, 0, joins);
    }
}

static void a_leak_is_no_suspect_for_a_shorter_loop_too(void **state) {
    Script *script = training(*state, "....", MIB);
    size_t results[BATCHES];
    for (int batch = 0; batch < 3; batch++) {
        script_scratch(script, MIB, "train.py:18:main");
        script_infer(script, "train.py:19:main");
    }
    gather(script, results, "train.py:21:main");
    assert_finds(script, 1, 0, 0);
}

static void state_is_a_leak_once_it_outnumbers_the_weights(void **state) {
    for (int weights = 1; weights <= 8; weights += 7) {
        Script script = script_new(*state);
        for (int weight = 0; weight < weights; weight++) {
            script_alloc(&script, 5 * MIB, TORCH "nn/modules/module.py:1:_apply train.py:2:main");
        }
        for (int step = 0; step < 8; step++) {
            size_t gradient = script_passes(&script, MIB);
            script_alloc(&script, 5 * MIB,
                         TORCH "optim/adam.py:2:_init_group " TORCH
                               "optim/adam.py:1:step train.py:12:main");
            script_update(&script, gradient);
        }
        assert_finds(&script, weights == 1, 0, 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_block_kept_in_each_step_is_a_leak_at_that_rate),
        TEST(too_few_steps_or_bytes_make_a_suspect),
        TEST(a_variable_that_is_bound_again_is_nothing),
        TEST(growth_that_is_irregular_or_pauses_near_the_end_is_a_leak),
        TEST(a_cache_that_has_filled_is_only_a_suspect),
        TEST(what_is_given_back_again_and_again_is_garbage),
        TEST(what_an_evaluation_gathers_is_a_leak_only_if_it_stays),
        TEST(without_training_only_slices_that_are_joined_are_gathered),
        TEST(a_leak_is_no_suspect_for_a_shorter_loop_too),
        TEST(state_is_a_leak_once_it_outnumbers_the_weights),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
