/* PYTORCH_CUDA_ALLOC_CONF, read as PyTorch reads it. */
#include "support/harness.h"

#include "allocator/settings.h"

#include <string.h>

static void an_empty_string_gives_the_defaults(void **state) {
    Settings settings = settings_parse(*state, "");
    assert_false(settings.expandable_segments);
    assert_int_equal(settings.max_split_size, NO_LIMIT);
    assert_int_equal(settings.large_segment_size, 20 * MIB);
    assert_int_equal(settings.max_non_split_rounding, 20 * MIB);
    assert_true(settings.collection_threshold == 0 && settings.memory_fraction == 1);
}

static void each_key_is_read_whatever_the_spaces(void **state) {
    Settings settings = settings_parse(
        *state, " expandable_segments : True, max_split_size_mb:128,max_non_split_rounding_mb:64,"
                "garbage_collection_threshold:0.5,per_process_memory_fraction:0.25,"
                "throw_on_cudamalloc_oom:True,backend:native,pinned_num_register_threads:8,"
                "expandable_segments_reserve_by_class:[a:1,b:2],release_lock_on_cudamalloc:False");
    assert_true(settings.expandable_segments && settings.throws_without_retry);
    assert_int_equal(settings.max_split_size, 128 * MIB);
    assert_int_equal(settings.max_non_split_rounding, 64 * MIB);
    assert_true(settings.collection_threshold == 0.5 && settings.memory_fraction == 0.25);
}

static void a_number_is_read_as_far_as_it_goes(void **state) {
    Settings settings =
        settings_parse(*state, "max_split_size_mb:128MB,max_non_split_rounding_mb:64.0,"
                               "garbage_collection_threshold:8e-1,roundup_power2_divisions:+4");
    assert_int_equal(settings.max_split_size, 128 * MIB);
    assert_int_equal(settings.max_non_split_rounding, 64 * MIB);
    assert_true(settings.collection_threshold == 0.8);
    assert_int_equal(settings.divisions[0], 4);
}

static void the_large_segment_size_is_read_first(void **state) {
    Settings settings = settings_parse(*state, "max_split_size_mb:12,large_segment_size_mb:12");
    assert_int_equal(settings.max_split_size, 12 * MIB);
    assert_int_equal(settings.max_non_split_rounding, 12 * MIB);
}

static void a_list_of_divisions_fills_only_its_ends(void **state) {
    static const int64_t expected[ROUNDUP_INTERVALS] = {1, 1, 1, 0, 0, 2, 8, 8,
                                                        8, 8, 8, 8, 8, 8, 8, 8};
    Settings settings = settings_parse(*state, "roundup_power2_divisions:[4:1,32:2,>:8]");
    assert_memory_equal(settings.divisions, expected, sizeof expected);
    settings = settings_parse(*state, "roundup_power2_divisions:4");
    assert_int_equal(settings.divisions[0], 4);
    assert_int_equal(settings.divisions[ROUNDUP_INTERVALS - 1], 4);
}

typedef struct {
    Arena *arena;
    const char *conf;
} Parsing;

static void parse(void *context) {
    const Parsing *parsing = context;
    settings_parse(parsing->arena, parsing->conf);
}

static void what_pytorch_refuses_is_wrong_usage_that_names_the_key(void **state) {
    static const struct {
        const char *key;
        const char *rest;
    } cases[] = {
        {"no_such_key", ":1"},
        {"max_split_size_mb", ":128[,expandable_segments:True"},
        {"expandable_segments", ""},
        {"expandable_segments", ":1"},
        {"max_split_size_mb", ":19"},
        {"max_split_size_mb", ":MB"},
        {"max_split_size_mb", ":32,large_segment_size_mb:64"},
        {"max_non_split_rounding_mb", ":10"},
        {"large_segment_size_mb", ":10"},
        {"garbage_collection_threshold", ":0"},
        {"garbage_collection_threshold", ":1.0"},
        {"garbage_collection_threshold", ":nan"},
        {"per_process_memory_fraction", ":1.5"},
        {"per_process_memory_fraction", ":-0.5"},
        {"roundup_power2_divisions", ":3"},
        {"roundup_power2_divisions", ":[3:2]"},
        {"roundup_power2_divisions", ":[4:2"},
        {"pinned_num_register_threads", ":256"},
        {"pinned_use_background_threads", ":yes"},
        {"backend", ":cudaMallocAsync"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Parsing parsing = {*state, arena_printf(*state, "%s%s", cases[i].key, cases[i].rest)};
        Error error;
        assert_false(attempt(parse, &parsing, &error));
        assert_int_equal(error.status, STATUS_USAGE);
        assert_non_null(strstr(error.message, cases[i].key));
    }
}

static void one_key_is_changed_and_the_others_stay(void **state) {
    const char *conf = "max_split_size_mb:64, roundup_power2_divisions:[4:1,>:2]";
    assert_string_equal(conf_with(*state, conf, "max_split_size_mb", "128"),
                        "roundup_power2_divisions:[4:1,>:2],max_split_size_mb:128");
    assert_string_equal(conf_with(*state, conf, "roundup_power2_divisions", NULL),
                        "max_split_size_mb:64");
    assert_string_equal(conf_with(*state, "", "expandable_segments", "True"),
                        "expandable_segments:True");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(an_empty_string_gives_the_defaults),
        TEST(each_key_is_read_whatever_the_spaces),
        TEST(a_number_is_read_as_far_as_it_goes),
        TEST(the_large_segment_size_is_read_first),
        TEST(a_list_of_divisions_fills_only_its_ends),
        TEST(what_pytorch_refuses_is_wrong_usage_that_names_the_key),
        TEST(one_key_is_changed_and_the_others_stay),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
