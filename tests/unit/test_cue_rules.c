/* Each rule must match a frame that PyTorch really gives, or one that is written out here. */
#include "support/harness.h"

#include "program/stacks/cue_rules.h"

#include <glob.h>

static void mark_rules_of_recording(Arena *arena, const char *path, bool *has_fired) {
    const Snapshot *snapshot = load_file(arena, path, (LoadOptions){0}).snapshots.items[0];
    const Attribution *attribution = attribution_new(arena, snapshot);
    const Symbols *symbols = &snapshot->symbols;
    for (FrameId id = 1; id < interner_count(&symbols->frames); id++) {
        const FrameInfo *frame = &attribution->frames[id];
        has_fired[cue_rule_matching(frame, string_of(symbols, frame_of(symbols, id)->function),
                                    label_text(attribution, frame->brief))] = true;
    }
}

#define ZERO "deepspeed/runtime/zero/"

/* These need DeepSpeed, bitsandbytes, cuDNN or the profiler, which the recordings
 * lack. */
static const struct {
    FrameInfo frame;
    const char *function;
    Phase phase;
    uint32_t cues;
} unrecorded[] = {
    {{ROLE_USER, "deepspeed/runtime/engine.py"}, "step", PHASE_OPTIMIZER, CUE_OPTIMIZER},
    {{ROLE_USER, ZERO "partitioned_param_coordinator.py"},
     "fetch_sub_module",
     PHASE_OTHER,
     CUE_GATHER},
    {{ROLE_USER, ZERO "partition_parameters.py"},
     "_partition_param",
     PHASE_SETUP,
     CUE_MODULE_SETUP},
    {{ROLE_USER, ZERO "stage3.py"},
     "_create_fp16_partitions_with_defragmentation",
     PHASE_SETUP,
     CUE_MODULE_SETUP},
    {{ROLE_USER, ZERO "stage3.py"}, "_create_fp32_partitions", PHASE_SETUP, CUE_STATE},
    {{ROLE_USER, ZERO "stage3.py"}, "_setup_for_real_optimizer", PHASE_SETUP, CUE_BUCKET},
    {{ROLE_USER, "bitsandbytes/optim/optimizer.py"},
     "init_state",
     PHASE_OPTIMIZER,
     CUE_OPTIMIZER | CUE_STATE},
    {{ROLE_NATIVE}, "Optimizer.zero_grad#SGD.zero_grad", PHASE_ZERO_GRAD, CUE_ZERO_GRAD},
    {{ROLE_NATIVE}, "Optimizer.step#SGD.step", PHASE_OPTIMIZER, CUE_OPTIMIZER},
    {{ROLE_NOISE}, "nn.Module: Linear_0", PHASE_FORWARD},
    {{ROLE_AUTOGRAD_NODE}, "autograd::engine::evaluate_function: MmBackward0", PHASE_BACKWARD},
    {{ROLE_NATIVE}, "at::native::generate_and_filter_plans(cudnnContext*)", PHASE_OTHER, CUE_PROBE},
    {{ROLE_NATIVE}, "at::native::run_conv_plan(cudnnContext*)", PHASE_OTHER, CUE_PROBE},
};

static void frames_of_other_libraries_give_their_cues(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(unrecorded); i++) {
        FrameCues says = frame_cues(&unrecorded[i].frame, unrecorded[i].function, "");
        assert_int_equal(says.phase, unrecorded[i].phase);
        assert_int_equal(says.cues, unrecorded[i].cues);
    }
}

static void a_users_folder_is_no_package(void **state) {
    static const char *const paths[] = {"/job/optimal-transport/sgd.py",
                                        "/job/deepspeed/runtime/a.py"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        FrameInfo frame = {ROLE_USER, package_path(paths[i], normalised_path(*state, paths[i]))};
        assert_int_equal(frame_cues(&frame, "step", "").phase, PHASE_OTHER);
    }
}

static void every_rule_fires(void **state) {
    bool *has_fired = NEW_ARRAY(*state, bool, cue_rule_count() + 1);
    glob_t found;
    assert_int_equal(glob("fixtures/recorded/*.pickle.gz", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        mark_rules_of_recording(*state, found.gl_pathv[i], has_fired);
    }
    globfree(&found);
    for (size_t i = 0; i < COUNT_OF(unrecorded); i++) {
        has_fired[cue_rule_matching(&unrecorded[i].frame, unrecorded[i].function, "")] = true;
    }
    for (size_t rule = 0; rule < cue_rule_count(); rule++) {
        if (!has_fired[rule]) {
            print_error("No frame matches rule %zu.\n", rule);
        }
        assert_true(has_fired[rule]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(frames_of_other_libraries_give_their_cues),
        TEST(a_users_folder_is_no_package),
        TEST(every_rule_fires),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
