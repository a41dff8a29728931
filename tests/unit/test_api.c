#include "support/harness.h"

#include <snapviz/snapviz.h>

#include <stdlib.h>
#include <string.h>

static void figures_can_be_read(void **state) {
    (void)state;
    snapviz_recording *recording = snapviz_load("fixtures/forms/profile-chrome.json", NULL);
    assert_int_equal(snapviz_device_count(recording), 2);
    assert_int_equal(snapviz_device_number(recording, 0), -1);
    assert_int_equal(snapviz_event_count(recording, 1), 4);
    assert_int_equal(snapviz_bytes(recording, 1, SNAPVIZ_START, SNAPVIZ_ALLOCATED), 1000);
    assert_int_equal(snapviz_bytes(recording, 1, SNAPVIZ_PEAK, SNAPVIZ_ALLOCATED), 1700);
    assert_int_equal(snapviz_bytes(recording, 1, SNAPVIZ_END, SNAPVIZ_REQUESTED), SNAPVIZ_UNKNOWN);
    assert_int_equal(snapviz_bytes(recording, 2, SNAPVIZ_END, SNAPVIZ_ALLOCATED), SNAPVIZ_UNKNOWN);
    snapviz_free(recording);
}

static void each_output_can_be_rendered(void **state) {
    (void)state;
    static const char *const parts[] = {"<!doctype html>", "Out of memory", "\"schema\": 1"};
    snapviz_recording *recording = snapviz_load("fixtures/forms/snapshot-plain.json", NULL);
    for (snapviz_output output = 0; output < COUNT_OF(parts); output++) {
        char *text;
        size_t size;
        FILE *stream = open_memstream(&text, &size);
        assert_int_equal(snapviz_render(recording, output, stream, NULL), SNAPVIZ_OK);
        fclose(stream);
        assert_non_null(strstr(text, parts[output]));
        free(text);
    }
    snapviz_free(recording);
}

static void every_snapshot_of_a_file_is_there(void **state) {
    Bytes one = read_whole_file(*state, "fixtures/forms/snapshot-protocol4.pickle");
    char path[] = "/tmp/snapviz-test-XXXXXX";
    FILE *file = fdopen(mkstemp(path), "wb");
    fwrite(one.bytes, 1, one.size, file);
    fwrite(one.bytes, 1, one.size, file);
    fclose(file);
    snapviz_recording *recording = snapviz_load(path, NULL);
    remove(path);
    assert_int_equal(snapviz_device_count(recording), 2);
    assert_string_equal(snapviz_device_path(recording, 1), arena_printf(*state, "%s[1]", path));
    assert_null(snapviz_device_path(recording, 2));
    assert_int_equal(snapviz_event_count(recording, 1), 8);
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    assert_int_equal(snapviz_render(recording, SNAPVIZ_REPORT_HTML, stream, NULL), SNAPVIZ_OK);
    fclose(stream);
    assert_non_null(strstr(text, "2 of 2 devices ran out of memory"));
    free(text);
    snapviz_free(recording);
}

static void failures_are_returned(void **state) {
    (void)state;
    snapviz_error error;
    assert_null(snapviz_load("fixtures/absent", &error));
    assert_int_equal(error.status, SNAPVIZ_BAD_INPUT);
    assert_non_null(strstr(error.message, "cannot open"));
    assert_int_equal(snapviz_render(NULL, SNAPVIZ_REPORT_HTML, stdout, &error),
                     SNAPVIZ_WRONG_USAGE);

    snapviz_recording *recording = snapviz_load("fixtures/forms/profile-raw.json", NULL);
    FILE *read_only = fopen("fixtures/forms/profile-raw.json", "r");
    assert_int_equal(snapviz_render(recording, SNAPVIZ_REPORT_HTML, read_only, &error),
                     SNAPVIZ_BAD_OUTPUT);
    fclose(read_only);
    snapviz_free(recording);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(figures_can_be_read),
        TEST(each_output_can_be_rendered),
        TEST(every_snapshot_of_a_file_is_there),
        TEST(failures_are_returned),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
