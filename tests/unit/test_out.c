#include "support/harness.h"

#include "render/write/out.h"

static void assert_written(Out *out, const char *wanted) {
    out_bytes(out, "", 1);
    assert_string_equal(out->buffer.items, wanted);
    out->buffer.count = 0;
}

#define ASSERT_LIKE_PRINTF(out, ...)                                                               \
    (out_format(out, __VA_ARGS__), assert_written(out, arena_printf((out)->arena, __VA_ARGS__)))

static void conversions_read_as_in_printf(void **state) {
    Out out = {.arena = *state};
    ASSERT_LIKE_PRINTF(&out, "%f %.2f %.0f %s", 0.5, -3.14159, 7.0, "after");
    ASSERT_LIKE_PRINTF(&out, "%c%c %d%%", 'o', 'k', -5);
    ASSERT_LIKE_PRINTF(&out, "[%5d] [%-5d] [%05d] [%+d] [%8.1f]", 42, 42, -42, 42, 2.26);
    ASSERT_LIKE_PRINTF(&out, "[%6s] [%-*s] [%*s] [%.*s]", "ab", 4, "ab", -4, "ab", 2, "abcdef");
    ASSERT_LIKE_PRINTF(&out, "%02x %" PRIx64 " %" PRId64, 10U, UINT64_MAX, INT64_MIN);
    ASSERT_LIKE_PRINTF(&out, "%zu %lld %lu", SIZE_MAX, -1LL, 3UL);
}

static void all_text_is_escaped_and_coordinates_are_short(void **state) {
    Out out = {.arena = *state, .dialect = DIALECT_HTML};
    out_format(&out, "<b>%c%.2s|%3s|%g,%g</b>", '<', "&&&", "é", 1.26, 3.0);
    assert_written(&out, "<b>&lt;&amp;&amp;|  é|1.3,3</b>");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(conversions_read_as_in_printf),
        TEST(all_text_is_escaped_and_coordinates_are_short),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
