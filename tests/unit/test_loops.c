/* Steps, stages and survival, on a few written-out events. */
#include "support/harness.h"

#include "support/script.h"

static void train(Script *script, int steps) {
    for (int step = 0; step < steps; step++) {
        script_step(script);
    }
}

static void evaluate(Script *script, int batches) {
    for (int batch = 0; batch < batches; batch++) {
        script_scratch(script, 64 * MIB, "train.py:20:main");
        script_free(script, script_infer(script, "train.py:21:main"), "train.py:22:main");
    }
}

static void micro_batches_make_one_step(void **state) {
    Script script = script_new(*state);
    for (int step = 0; step < 4; step++) {
        size_t gradient = script_passes(&script, MIB);
        script_free(&script, script_passes(&script, MIB), "");
        script_update(&script, gradient);
    }
    assert_int_equal(script_study(&script)->summary->steps, 4);
}

static void an_oom_in_the_second_micro_batch_is_in_the_first_step(void **state) {
    Script script = script_new(*state);
    script_passes(&script, MIB);
    script_oom(&script, 2 * MIB, "net.py:2:forward train.py:10:main");
    assert_int_equal(script_study(&script)->summary->steps, 1);
}

static int64_t steps_of_two_models(Arena *arena, bool share_a_batch) {
    Script script = script_new(arena);
    for (int turn = 0; turn < 12; turn++) {
        if (!share_a_batch || turn % 2 == 0) {
            script_scratch(&script, MIB, "train.py:9:main");
        }
        script_update(&script, script_passes(&script, turn % 2 == 0 ? MIB : 4 * MIB));
    }
    return script_study(&script)->summary->steps;
}

static void optimizers_in_turn_make_one_step_but_tasks_in_turn_do_not(void **state) {
    assert_int_equal(steps_of_two_models(*state, true), 6);
    assert_int_equal(steps_of_two_models(*state, false), 12);
}

static void the_results_of_one_call_are_no_loop(void **state) {
    Script script = script_new(*state);
    const int64_t sizes[] = {64 * MIB, 512, 512};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        script_alloc(&script, sizes[i], "loss.py:1:forward train.py:5:main");
    }
    assert_true(script_study(&script)->summary->steps == UNKNOWN);
}

static void each_stage_has_its_own_peak(void **state) {
    Script script = script_new(*state);
    for (int epoch = 0; epoch < 2; epoch++) {
        train(&script, 4);
        evaluate(&script, 3);
    }
    const DeviceSummary *summary = script_study(&script)->summary;
    assert_int_equal(summary->steps, 8);
    assert_int_equal(summary->stages.bytes[STAGE_TRAINING], 4 * MIB);
    assert_int_equal(summary->stages.bytes[STAGE_EVALUATION], 64 * MIB);
}

static void a_teacher_is_part_of_training(void **state) {
    Script script = script_new(*state);
    for (int step = 0; step < 5; step++) {
        size_t target = script_infer(&script, "train.py:8:main");
        script_step(&script);
        script_free(&script, target, "train.py:14:main");
    }
    assert_true(script_study(&script)->summary->stages.bytes[STAGE_EVALUATION] == UNKNOWN);
}

static void a_run_that_never_trains_has_no_stages(void **state) {
    Script script = script_new(*state);
    evaluate(&script, 5);
    StagePeaks peaks = script_study(&script)->summary->stages;
    assert_true(peaks.bytes[STAGE_TRAINING] == UNKNOWN && peaks.bytes[STAGE_EVALUATION] == UNKNOWN);
}

static Script failing_in_a_step(Arena *arena) {
    Script script = script_new(arena);
    train(&script, 3);
    script_oom(&script, 2 * MIB, "net.py:2:forward train.py:10:main");
    return script;
}

static Oom only_oom(Script *script) {
    const OomVec *ooms = &script_study(script)->summary->ooms;
    assert_int_equal(ooms->count, 1);
    return ooms->items[0];
}

static void logging_after_an_oom_is_not_surviving_it(void **state) {
    Script script = failing_in_a_step(*state);
    script_scratch(&script, 100 * MIB, "train.py:30:main");
    Oom oom = only_oom(&script);
    assert_int_equal(oom.survived, ANSWER_NO);
    assert_int_equal(oom.stage, STAGE_TRAINING);
}

static void another_step_after_an_oom_is_surviving_it(void **state) {
    Script script = failing_in_a_step(*state);
    train(&script, 1);
    assert_int_equal(only_oom(&script).survived, ANSWER_YES);
}

static void the_exception_that_ended_the_process_outweighs_later_work(void **state) {
    Script script = failing_in_a_step(*state);
    evaluate(&script, 1);
    script.snapshot->recorder = (RecorderFacts){
        .reason = WRITTEN_AT_EXIT, .ending = ENDED_BY_EXCEPTION, .ended_by = "OutOfMemoryError"};
    assert_int_equal(only_oom(&script).survived, ANSWER_NO);
}

static void doing_in_chunks_what_did_not_fit_is_surviving(void **state) {
    Script script = script_new(*state);
    script_infer(&script, "search.py:1:main");
    script_oom(&script, 40 * MIB, "search.py:3:main");
    for (int chunk = 0; chunk < 4; chunk++) {
        script_scratch(&script, 10 * MIB, "search.py:5:main");
    }
    assert_int_equal(only_oom(&script).survived, ANSWER_YES);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(micro_batches_make_one_step),
        TEST(an_oom_in_the_second_micro_batch_is_in_the_first_step),
        TEST(optimizers_in_turn_make_one_step_but_tasks_in_turn_do_not),
        TEST(the_results_of_one_call_are_no_loop),
        TEST(each_stage_has_its_own_peak),
        TEST(a_teacher_is_part_of_training),
        TEST(a_run_that_never_trains_has_no_stages),
        TEST(logging_after_an_oom_is_not_surviving_it),
        TEST(another_step_after_an_oom_is_surviving_it),
        TEST(the_exception_that_ended_the_process_outweighs_later_work),
        TEST(doing_in_chunks_what_did_not_fit_is_surviving),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
