/* The tables and rules that give frames, sizes and text their meaning. */
#include "support/harness.h"

#include "allocator/rules.h"
#include "program/stacks/frame_roles.h"
#include "render/write/out.h"

static void files_are_the_users_or_plumbing_or_native(void **state) {
    static const struct {
        const char *path;
        FileKind kind;
    } cases[] = {
        {"/job/train.py", FILE_USER},
        {"/home/me/torch/train.py", FILE_USER},
        {"/torch/train.py", FILE_USER},
        {"<ipython-input-3-abc>", FILE_USER},
        {"/envs/torch/lib/python3.11/site-packages/transformers/trainer.py", FILE_USER},
        {"/usr/lib/python3/dist-packages/torchvision/models/resnet.py", FILE_USER},
        {"/usr/lib/python3/dist-packages/torch/functional.py", FILE_PLUMBING},
        {"D:\\Dev\\.venv\\Lib\\site-packages\\einops\\einops.py", FILE_PLUMBING},
        {"C:\\Python310\\lib\\copy.py", FILE_PLUMBING},
        {"/usr/lib/python3.12/contextlib.py", FILE_PLUMBING},
        {"/src/pytorch/torch/nn/modules/linear.py", FILE_PLUMBING},
        {"torch/_tensor.py", FILE_PLUMBING},
        {"<frozen runpy>", FILE_PLUMBING},
        {"multiprocessing/spawn.py", FILE_PLUMBING},
        {"concurrent/futures/thread.py", FILE_PLUMBING},
        {"dataclasses.py", FILE_PLUMBING},
        {"mylab/multiprocessing/pool.py", FILE_USER},
        {"/job/typing.py", FILE_USER},
        {"/src/Python/ceval.c", FILE_NATIVE},
        {"??", FILE_NATIVE},
        {"/usr/bin/python3.10", FILE_NATIVE},
        {"", FILE_NATIVE},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(file_kind(cases[i].path, normalised_path(*state, cases[i].path)),
                         cases[i].kind);
    }
}

static void native_frames_get_telling_names(void **state) {
    static const struct {
        const char *function;
        FrameRole role;
        const char *brief;
    } cases[] = {
        {"at::_ops::add_Tensor::call(at::Tensor const&)", ROLE_OPERATOR, "aten::add"},
        {"at::_ops::to_dtype_layout::call(at::Tensor const&)", ROLE_OPERATOR, "aten::to"},
        {"torch::autograd::generated::MmBackward0::apply(std::vector<at::Tensor>&&)",
         ROLE_AUTOGRAD_NODE, "MmBackward0"},
        {"autograd::engine::evaluate_function: AddBackward1", ROLE_AUTOGRAD_NODE, "AddBackward1"},
        {"at::Tensor my::(anonymous namespace)::fused<float, 3>(int) const", ROLE_NATIVE,
         "my::fused"},
        {"c10::cuda::malloc(void**)", ROLE_NOISE, "c10::cuda::malloc"},
        {"_start", ROLE_NOISE, "_start"},
        {"on_train_start", ROLE_NATIVE, "on_train_start"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        NativeName name = native_name(*state, "/??", cases[i].function);
        assert_string_equal(name.brief, cases[i].brief);
        assert_int_equal(name.role, cases[i].role);
    }
}

static void settings_change_block_sizes(void **state) {
    (void)state;
    Settings rules = settings_parse(*state, "");
    assert_int_equal(rounded_size(&rules, 1), 512);
    assert_int_equal(block_size_in(&rules, 19 * MIB, 20 * MIB), 20 * MIB);
    assert_int_equal(block_size_in(&rules, 19 * MIB - 512, 20 * MIB), 19 * MIB - 512);
    rules = settings_parse(*state, "max_split_size_mb:32,roundup_power2_divisions:[1:4,4:2]");
    assert_int_equal(block_size_in(&rules, 40 * MIB, 50 * MIB), 50 * MIB);
    assert_int_equal(rounded_size(&rules, 1200), 1536);
    assert_int_equal(rounded_size(&rules, MIB + 1), MIB + MIB / 4);
    assert_int_equal(rounded_size(&rules, 2 * MIB + 1), 2 * MIB + 512);
    assert_int_equal(rounded_size(&rules, 4 * MIB + 1), 6 * MIB);
}

static void text_stays_text_in_every_dialect(void **state) {
    static const char *const escaped[] = {
        [DIALECT_TERMINAL] = "</b>\"a_b\"; |\xef\xbf\xbd \xef\xbf\xbd",
        [DIALECT_HTML] = "&lt;/b&gt;&quot;a_b&quot;; |\xef\xbf\xbd \xef\xbf\xbd",
        [DIALECT_MARKDOWN] = "&lt;/b&gt;\"a_b\"; \\|\xef\xbf\xbd \xef\xbf\xbd",
        [DIALECT_JSON] = "\\u003c/b>\\\"a_b\\\"; |\\u001b\\u000a\xef\xbf\xbd",
        [DIALECT_CSV] = "</b>\"\"a_b\"\"; |\xef\xbf\xbd \xef\xbf\xbd",
        [DIALECT_FOLDED] = "</b>\"a_b\", |\xef\xbf\xbd \xef\xbf\xbd",
    };
    for (Dialect dialect = 0; dialect < COUNT_OF(escaped); dialect++) {
        Out out = {.arena = *state, .dialect = dialect};
        out_format(&out, "%s", "</b>\"a_b\"; |\033\n\xff");
        out_bytes(&out, "", 1);
        assert_string_equal(out.buffer.items, escaped[dialect]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(files_are_the_users_or_plumbing_or_native),
        TEST(native_frames_get_telling_names),
        TEST(settings_change_block_sizes),
        TEST(text_stays_text_in_every_dialect),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
