/* Edits on a few written-out requests, and changes in any order on recorded runs. */
#include "support/harness.h"

#include "changes/edit/evaluator.h"
#include "findings/study.h"
#include "load/load.h"
#include "render/text/change_words.h"
#include "render/text/instructions/instruction.h"

enum { WEIGHT, ACTIVATION, TEMPORARY, FAILED, TENSORS };

/* A weight, then an activation, a temporary beside it, and a request that fails. */
static const Account *small_account(Arena *arena) {
    const Request requests[] = {
        [WEIGHT] = {8 * KIB, 0, NEVER, NEVER},
        [ACTIVATION] = {4 * KIB, 1, 4, 4},
        [TEMPORARY] = {2 * KIB, 2, 3, 3},
    };
    Recording *recording = NEW(arena, Recording);
    Run *run = &recording->run;
    for (size_t i = 0; i < COUNT_OF(requests); i++) {
        VEC_PUSH(arena, &run->workload.requests, requests[i]);
        VEC_PUSH(arena, &run->placement.blocks, (Placed){.size = requests[i].size});
    }
    VEC_PUSH(arena, &run->workload.failures, (FailedRequest){64 * KIB, 5});
    run->workload.end = 6;
    run_add_up(arena, run);
    Program *program = NEW(arena, Program);
    *program = (Program){recording, run};
    Account *account = NEW(arena, Account);
    *account = (Account){program,
                         .tensors = {.items = NEW_ARRAY(arena, Tensor, TENSORS), .count = TENSORS}};
    account->tensors.items[ACTIVATION].scaling = SCALES_WITH_BATCH;
    account->tensors.items[FAILED].scaling = SCALES_WITH_BATCH;
    return account;
}

static int64_t peak_of(const Edit *edit) {
    Evaluator evaluator = evaluator_new(edit->arena, edit->run, whole_window(&edit->run->workload));
    return evaluate(&evaluator, edit);
}

static void blocks_from_long_before_count_at_a_late_peak(void **state) {
    enum { LATE = 5000000 };
    const Account *account = small_account(*state);
    Run *run = (Run *)account->program->run;
    run->workload.requests.items[ACTIVATION] = (Request){4 * KIB, 1, NEVER, NEVER};
    run->workload.requests.items[TEMPORARY] = (Request){2 * KIB, LATE, NEVER, NEVER};
    run->workload.end = LATE + 1;
    run_add_up(*state, run);
    Edit *edit = edit_new(*state, account);
    edit_remake(edit, TEMPORARY, 2, LATE + 1);
    assert_int_equal(peak_of(edit), (8 + 4 + 2 + 2) * KIB);
    edit_free_at(edit, ACTIVATION, LATE / 2);
    assert_int_equal(peak_of(edit), (8 + 4) * KIB);
}

static void a_block_that_outlasts_the_run_is_never_freed(void **state) {
    Edit *edit = edit_new(*state, small_account(*state));
    edit_remake(edit, TEMPORARY, 5, edit->run->workload.end + 1);
    Workload workload = edited_workload(*state, edit);
    assert_int_equal(VEC_LAST(&workload.requests).freed, NEVER);
}

static void scalings_multiply_and_may_grow_a_block(void **state) {
    Edit *edit = edit_new(*state, small_account(*state));
    assert_int_equal(peak_of(edit), 14 * KIB);
    edit->factors[SCALES_WITH_BATCH] = 4;
    edit_scale(edit, ACTIVATION, 0.5);
    edit_scale(edit, ACTIVATION, 3);
    assert_int_equal(peak_of(edit), (8 + 24 + 2) * KIB);
    assert_int_equal(edited_workload(*state, edit).failures.items[0].size, 256 * KIB);
}

static void the_earlier_free_wins_but_never_precedes_the_birth(void **state) {
    Edit *edit = edit_new(*state, small_account(*state));
    edit_free_at(edit, ACTIVATION, 5);
    assert_true(edit_is_empty(edit));
    edit_free_at(edit, ACTIVATION, START);
    edit_free_at(edit, ACTIVATION, 3);
    assert_int_equal(edited_free(edit, ACTIVATION), 2);
    assert_int_equal(peak_of(edit), 12 * KIB);
}

static void a_copy_goes_with_its_block_and_an_added_block_keeps_its_own_size(void **state) {
    Edit *edit = edit_new(*state, small_account(*state));
    edit_remake(edit, ACTIVATION, 2, 3);
    edit_add(edit, (Addition){ACTIVATION, 2, 3, .size = 16 * KIB});
    assert_int_equal(peak_of(edit), (14 + 4 + 16) * KIB);
    edit_scale(edit, ACTIVATION, 0);
    assert_int_equal(peak_of(edit), (10 + 16) * KIB);
    edit->factors[SCALES_WITH_BATCH] = 0.5;
    assert_int_equal(peak_of(edit), (10 + 8) * KIB);
}

static Plan random_plan(Arena *arena, uint64_t *seed) {
    const double factors[] = {0.3, 0.7, 3};
    Plan plan = {0};
    for (ChangeKind kind = 0; kind < CHANGE_KIND_COUNT; kind++) {
        double value = change_rows[kind].parameter == PARAMETER_FACTOR
                           ? factors[random_below(seed, COUNT_OF(factors))]
                           : (double)(1 + random_below(seed, 2));
        if (random_below(seed, 2) == 0) {
            VEC_PUSH(arena, &plan.changes, (Advice){{kind, value}});
        }
    }
    return plan;
}

static void shuffle(Plan *plan, uint64_t *seed) {
    for (size_t i = plan->changes.count; i > 1; i--) {
        Advice *other = &plan->changes.items[random_below(seed, i)];
        Advice last = plan->changes.items[i - 1];
        plan->changes.items[i - 1] = *other;
        *other = last;
    }
}

static void assert_same_edit(const Edit *edit, const Edit *other) {
    for (uint32_t i = 0; i < request_count(edit->run); i++) {
        assert_int_equal(edited_free(edit, i), edited_free(other, i));
        assert_int_equal(edited_block_size(edit, i), edited_block_size(other, i));
    }
    assert_int_equal(edit->additions.count, other->additions.count);
    assert_int_equal(peak_of(edit), peak_of(other));
}

static void the_order_of_changes_does_not_matter(void **state) {
    const char *const paths[] = {
        "../examples/snapshots/training.pickle.gz", "../examples/snapshots/leak.pickle.gz",
        "fixtures/recorded/alibi.pickle.gz", "fixtures/recorded/ddp-late.pickle.gz",
        "fixtures/recorded/backward_oom.pickle.gz"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        const Snapshot *snapshot = load_file(*state, paths[i], (LoadOptions){0}).snapshots.items[0];
        const Study *study = study_new(*state, snapshot, paths[i], &DEFAULT_STUDY_OPTIONS);
        const Account *account = &study_worst_device(study)->account;
        for (uint64_t round = 1; round <= 8; round++) {
            uint64_t seed = round * 1000 + i;
            Plan plan = random_plan(*state, &seed);
            const Edit *edit = plan_edit(*state, &plan, account);
            shuffle(&plan, &seed);
            assert_same_edit(edit, plan_edit(*state, &plan, account));
        }
    }
}

static void every_change_and_framework_has_its_row_of_words(void **state) {
    for (ChangeKind kind = 0; kind < CHANGE_KIND_COUNT; kind++) {
        Advice advice = {{kind, 1}};
        Change parsed;
        assert_true(*advice_cause(*state, &advice) && *change_label(advice.change));
        Situation situation = {*state, &(Plan){.peak = 0}, &advice,
                               &(ProgramFacts){.setup.batch = 0}};
        assert_non_null(instruction_for(&situation).what);
        assert_true(change_named(change_name(*state, advice.change), &parsed));
        assert_int_equal(parsed.kind, kind);
    }
    for (Framework framework = 0; framework < FRAMEWORK_COUNT; framework++) {
        assert_non_null(framework_name(framework));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(scalings_multiply_and_may_grow_a_block),
        TEST(blocks_from_long_before_count_at_a_late_peak),
        TEST(a_block_that_outlasts_the_run_is_never_freed),
        TEST(the_earlier_free_wins_but_never_precedes_the_birth),
        TEST(a_copy_goes_with_its_block_and_an_added_block_keeps_its_own_size),
        TEST(the_order_of_changes_does_not_matter),
        TEST(every_change_and_framework_has_its_row_of_words),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
