/* What each framework's user is told to type. fixtures/instructions.txt has the right lines, and
 * rig/test_instructions.py types those same lines into real programs. */
#include "support/harness.h"

#include "render/text/instructions/lines.h"

#include <stdio.h>
#include <string.h>

enum {
    TRAINER = 1 << FRAMEWORK_TRAINER | 1 << FRAMEWORK_ACCELERATE,
    LIGHTNING = 1 << FRAMEWORK_LIGHTNING | 1 << FRAMEWORK_FABRIC,
    FABRIC = 1 << FRAMEWORK_FABRIC,
    ACCELERATE = 1 << FRAMEWORK_ACCELERATE,
    DIFFUSERS = 1 << FRAMEWORK_DIFFUSERS,
    TRANSFORMERS = 1 << FRAMEWORK_TRANSFORMERS,
    PEFT = 1 << FRAMEWORK_PEFT,
    METRICS = 1 << FRAMEWORK_TORCHMETRICS,
    MOST_CHANGES = 4,
};

typedef enum {
    HAS_LINE = 1 << 0,
    IS_RECORDED = 1 << 1, /* so the batches, the blocks and the holder are known */
    WRAPS_MODEL = 1 << 2,
    STEPS_BY_HAND = 1 << 3,
    HAS_WHOLE_BATCHES = 1 << 4,
} Trait;

typedef struct {
    const char *title;
    const char *changes[MOST_CHANGES];
    Frameworks frameworks;
    unsigned traits;
    Way way;
} Case;

static const Case cases[] = {
    {"plain zero_grad", {"zero_grad_first"}, 0, HAS_LINE},
    {"plain zero_grad_accumulating", {"zero_grad_first"}, 0, HAS_LINE | IS_RECORDED},
    {"plain release", {"release_outputs"}, 0, HAS_LINE},
    {"plain release_after_oom", {"release_outputs"}, 0, HAS_LINE, WAY_AFTER_OOM},
    {"plain fused", {"fused_optimizer"}, 0, HAS_LINE},
    {"plain no_foreach", {"fused_optimizer"}, 0, 0, WAY_NO_FOREACH},
    {"plain leak", {"fix_leak"}, 0, IS_RECORDED},
    {"plain pile_up", {"fix_leak"}, 0, HAS_LINE, WAY_PILE_UP},
    {"plain gathered", {"fix_leak"}, 0, HAS_LINE, WAY_GATHERED},
    {"plain no_grad", {"no_grad"}, 0, HAS_LINE},
    {"plain load", {"load_on_cpu"}, 0, HAS_LINE},
    {"plain freeze", {"freeze"}, 0, IS_RECORDED},
    {"plain attention", {"efficient_attention"}, 0, HAS_LINE},
    {"plain need_weights", {"efficient_attention"}, 0, HAS_LINE, WAY_NEED_WEIGHTS},
    {"plain checkpoint_line", {"checkpoint"}, 0, HAS_LINE},
    {"plain checkpoint_blocks", {"checkpoint"}},
    {"plain checkpoint_classes", {"checkpoint"}, 0, HAS_LINE | IS_RECORDED},
    {"plain batch", {"batch=0.5"}},
    {"plain batch_counted", {"batch=0.75"}, 0, IS_RECORDED},
    {"plain empty_cache", {"empty_cache"}},
    {"plain chunked_loss", {"chunked_loss"}},
    {"plain micro_batches", {"micro_batches=4"}},
    {"plain micro_batches_counted", {"micro_batches=2"}, 0, IS_RECORDED},
    {"plain bf16", {"pure_bf16"}},
    {"plain 8bit", {"fused_optimizer", "optimizer=8bit"}},
    {"plain sgd", {"optimizer=sgd"}},
    {"plain shard", {"shard=2"}},

    {"trainer plan",
     {"checkpoint", "micro_batches=4", "eval_batch=0.25"},
     TRAINER | TRANSFORMERS,
     IS_RECORDED},
    {"trainer uncounted", {"batch=0.5", "micro_batches=2", "eval_batch=0.3"}, TRAINER},
    {"trainer batch", {"batch=0.75", "micro_batches=4"}, TRAINER, IS_RECORDED},
    {"trainer lora", {"checkpoint"}, TRAINER | TRANSFORMERS | PEFT},
    {"trainer wrapped", {"checkpoint"}, TRAINER | TRANSFORMERS, WRAPS_MODEL},
    {"trainer fused", {"fused_optimizer"}, TRAINER},
    {"trainer no_foreach", {"fused_optimizer"}, TRAINER, 0, WAY_NO_FOREACH},
    {"trainer gathered", {"fix_leak"}, TRAINER, 0, WAY_GATHERED},
    {"trainer chunked_loss", {"chunked_loss"}, TRAINER | TRANSFORMERS, IS_RECORDED},
    {"trainer bf16", {"pure_bf16"}, TRAINER},
    {"trainer 8bit", {"fused_optimizer", "optimizer=8bit"}, TRAINER},
    {"trainer sgd", {"optimizer=sgd"}, TRAINER},
    {"trainer shard", {"shard=2"}, TRAINER},

    {"lightning zero_grad", {"zero_grad_first"}, LIGHTNING},
    {"lightning micro_batches", {"micro_batches=4", "eval_batch=0.5"}, LIGHTNING, IS_RECORDED},
    {"lightning uncounted", {"micro_batches=4"}, LIGHTNING},
    {"lightning by_hand", {"micro_batches=4"}, LIGHTNING, STEPS_BY_HAND},
    {"lightning bf16", {"pure_bf16"}, LIGHTNING},
    {"lightning shard", {"shard=2"}, LIGHTNING},
    {"fabric micro_batches", {"micro_batches=4"}, FABRIC},
    {"fabric bf16", {"pure_bf16"}, FABRIC},
    {"fabric shard", {"shard=2"}, FABRIC},

    {"accelerate zero_grad", {"zero_grad_first"}, ACCELERATE, HAS_LINE},
    {"accelerate micro_batches", {"micro_batches=4"}, ACCELERATE, IS_RECORDED | HAS_WHOLE_BATCHES},
    {"accelerate uncounted", {"micro_batches=4"}, ACCELERATE},
    {"accelerate bf16", {"pure_bf16"}, ACCELERATE},
    {"accelerate shard", {"shard=2"}, ACCELERATE},

    {"deepspeed micro_batches", {"micro_batches=4"}, 1 << FRAMEWORK_DEEPSPEED, IS_RECORDED},
    {"deepspeed shard", {"shard=2"}, 1 << FRAMEWORK_DEEPSPEED},

    {"diffusers checkpoint", {"checkpoint"}, ACCELERATE | DIFFUSERS},
    {"transformers checkpoint", {"checkpoint"}, TRANSFORMERS},
    {"transformers training_mode", {"checkpoint"}, TRANSFORMERS, 0, WAY_TRAINING_MODE},
    {"transformers attention", {"efficient_attention"}, TRANSFORMERS},
    {"peft checkpoint", {"checkpoint"}, TRANSFORMERS | PEFT},
    {"peft bf16", {"pure_bf16"}, TRANSFORMERS | PEFT},
    {"torchmetrics leak", {"fix_leak"}, LIGHTNING | METRICS},
    {"torchmetrics pile_up", {"fix_leak"}, METRICS, 0, WAY_PILE_UP},
};

static void add_recorded_facts(Situation *situation, ProgramFacts *facts) {
    Arena *arena = situation->arena;
    facts->setup = (Setup){.batch = 8, .accumulation = 2, .eval_batch = 8};
    VEC_PUSH(arena, &facts->modules, (Module){0});
    VEC_PUSH(arena, &facts->modules, (Module){"Net", .held_by = "main(): model"});
    VEC_PUSH(arena, &facts->modules, (Module){"Net.embed", .parent = 1});
    VEC_PUSH(arena, &situation->block_classes, "Block");
    situation->holder = "main(): losses";
    situation->evaluates = true;
}

static Situation situation_of(Arena *arena, const Case *example, const char *line) {
    ProgramFacts *facts = NEW(arena, ProgramFacts);
    Plan *plan = NEW(arena, Plan);
    Situation situation = {arena, plan, .facts = facts, .model_path = "llama/modeling_llama.py",
                           .wraps_model = example->traits & WRAPS_MODEL};
    if (example->traits & IS_RECORDED) {
        add_recorded_facts(&situation, facts);
    }
    if (example->traits & HAS_WHOLE_BATCHES) {
        facts->setup.accumulation = 1;
    }
    facts->setup.steps_by_hand = answer_of(example->traits & STEPS_BY_HAND);
    for (size_t i = 0; i < MOST_CHANGES && example->changes[i]; i++) {
        Advice advice = {.clues = {.way = example->way, .frameworks = example->frameworks}};
        assert_true(change_named(example->changes[i], &advice.change));
        advice.clues.module = example->traits & IS_RECORDED ? 2 : 0;
        advice.site.text = example->traits & HAS_LINE ? line : NULL;
        VEC_PUSH(arena, &plan->changes, advice);
    }
    return situation;
}

static const char *text_of(Arena *arena, const Case *example, const char *line) {
    Situation situation = situation_of(arena, example, line);
    TextVec lines = lines_with_comments(&situation);
    const char *text = arena_printf(arena, "== %s\n", example->title);
    for (size_t i = 0; i < lines.count; i++) {
        text = arena_printf(arena, "%s%s\n", text, lines.items[i]);
    }
    return text;
}

static void each_framework_gets_its_own_words(void **state) {
    Bytes file = read_whole_file(*state, "fixtures/instructions.txt");
    const char *expected = arena_printf(*state, "%.*s", (int)file.size, (const char *)file.bytes);
    const char *all = "";
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        all = arena_printf(*state, "%s%s", all, text_of(*state, &cases[i], "train.py:9:main"));
    }
    if (strcmp(all, expected) != 0) {
        fputs(all, stdout);
    }
    assert_true(strcmp(all, expected) == 0);
}

static void checkpointing_is_never_reentrant(void **state) {
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *text = text_of(*state, &cases[i], "train.py:9:main");
        bool checkpoints = strstr(text, "import checkpoint") ||
                           strstr(text, "gradient_checkpointing=") ||
                           strstr(text, "gradient_checkpointing_enable");
        assert_int_equal(strstr(text, "use_reentrant") != NULL, checkpoints);
    }
}

static void a_name_from_the_input_never_becomes_code(void **state) {
    Case example = {"", {"no_grad", "release_outputs"}, 0, HAS_LINE};
    assert_null(strstr(text_of(*state, &example, "a\nimport os\r.py:1:f"), "\nimport"));
    assert_true(is_dotted_name("self.text_encoder2"));
    const char *const others[] = {"", "a.", "layers.0", "a;b", "a()", "a\"", "a b"};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        assert_false(is_dotted_name(others[i]));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(each_framework_gets_its_own_words),
        TEST(checkpointing_is_never_reentrant),
        TEST(a_name_from_the_input_never_becomes_code),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
