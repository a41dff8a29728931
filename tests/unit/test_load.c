/* Every form of a file gives one model, whatever the buffer size and with or without fast paths. */
#include "support/harness.h"

#include "base/text.h"
#include "render/write/out.h"
#include "support/exercise.h"
#include "support/model_dump.h"

#include <glob.h>
#include <string.h>

static TextVec files_matching(Arena *arena, const char *pattern) {
    glob_t found;
    assert_int_equal(glob(pattern, 0, NULL, &found), 0);
    TextVec paths = {0};
    for (size_t i = 0; i < found.gl_pathc; i++) {
        VEC_PUSH(arena, &paths, arena_copy_text(arena, found.gl_pathv[i]));
    }
    globfree(&found);
    return paths;
}

static void every_form_gives_the_same_model_with_any_buffer(void **state) {
    TextVec paths = files_matching(*state, "fixtures/forms/snapshot-*");
    const char *wanted =
        dump_model(*state, read_whole_file(*state, paths.items[0]), (LoadOptions){0});
    assert_non_null(strstr(wanted, "alloc 7f0000000000 4194204 1760000000000010 weights  "
                                   "/job/model.py:7:forward /job/tráin.py:3:<module>\n"));
    for (size_t i = 0; i < paths.count; i++) {
        Bytes input = read_whole_file(*state, paths.items[i]);
        for (size_t size = 4; size < 6000; size += 1 + size / 2) {
            LoadOptions options = {
                .chunk_size = size, .plain = size % 3 == 0, .read_ahead = size % 2};
            assert_string_equal(dump_model(*state, input, options), wanted);
        }
    }
}

/* A wrapping's own tail, after the end of the pickle, is not needed. */
static bool has_needless_tail(const char *path) {
    return ends_with(path, ".pt") || ends_with(path, ".html");
}

static void every_truncation_is_refused(void **state) {
    TextVec paths = files_matching(*state, "fixtures/forms/*");
    for (size_t i = 0; i < paths.count; i++) {
        Bytes whole = read_whole_file(*state, paths.items[i]);
        for (size_t size = 0; size < whole.size; size++) {
            Arena *scratch = arena_new(*state);
            Loaded loaded;
            Error error;
            if (try_load(scratch, (Bytes){whole.bytes, size}, (LoadOptions){.chunk_size = 4096},
                         &loaded, &error)) {
                assert_true(has_needless_tail(paths.items[i]));
                assert_int_equal(loaded.snapshots.items[0]->devices.items[0].events.count, 8);
            } else {
                assert_int_equal(error.status, STATUS_BAD_INPUT);
                assert_true(size < 16 || has_needless_tail(paths.items[i]) ||
                            strstr(error.message, "truncated"));
            }
            arena_free(scratch);
        }
    }
}

static void assert_promises_kept(Bytes input, bool draws) {
    const char *broken = exercise(input, draws);
    assert_string_equal(broken ? broken : "", "");
}

static void damaged_files_break_no_promise(void **state) {
    TextVec paths = files_matching(*state, "fixtures/forms/*");
    uint64_t seed = 1;
    for (size_t i = 0; i < paths.count; i++) {
        for (int round = 0; round < 60; round++) {
            Bytes input = read_whole_file(*state, paths.items[i]);
            uint8_t *bytes = (uint8_t *)input.bytes;
            bytes[random_below(&seed, input.size)] = bytes[random_below(&seed, input.size)];
            assert_promises_kept(input, round % 20 == 0);
        }
    }
}

static int64_t odd_number(uint64_t *seed) {
    static const int64_t numbers[] = {0, 1, 512, MIB, 2 * MIB, 3 * MIB, 20 * MIB, 40 * MIB};
    return random_below(seed, 150) == 0 ? MAX_SIZE : numbers[random_below(seed, COUNT_OF(numbers))];
}

static void write_odd_segment(Out *out, uint64_t *seed) {
    static const char *const states[] = {"active_allocated", "active_pending_free", "inactive"};
    out_format(out, "{\"address\": %" PRId64, odd_number(seed));
    out_format(out, ", \"total_size\": %" PRId64, odd_number(seed));
    out_format(out, ", \"is_expandable\": %s, \"segment_type\": \"large\", \"blocks\": [",
               random_below(seed, 2) ? "true" : "false");
    for (uint64_t left = random_below(seed, 4); left > 0; left--) {
        out_format(out, "{\"state\": \"%s\"", states[random_below(seed, COUNT_OF(states))]);
        out_format(out, ", \"requested_size\": %" PRId64, odd_number(seed));
        out_format(out, ", \"size\": %" PRId64 "}%s", odd_number(seed), left > 1 ? "," : "");
    }
    out_raw(out, "]}");
}

static void write_odd_entry(Out *out, uint64_t *seed) {
    static const char *const keys[] = {"addr", "size", "time_us", "device_free", "stream"};
    out_format(out, "{\"action\": \"%s\"", action_name((Action)random_below(seed, ACTION_COUNT)));
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        out_format(out, ", \"%s\": %" PRId64, keys[i], odd_number(seed));
    }
    out_format(out, ", \"frames\": [{\"filename\": \"a.py\", \"line\": %d}]}",
               (int)random_below(seed, 3));
}

/* Well-formed files that no allocator could write: overlapping, contradictory and out of order. */
static void random_event_soup_breaks_no_promise(void **state) {
    for (uint64_t round = 0, seed = 2; round < 1500; round++) {
        Out out = {.arena = arena_new(*state)};
        out_raw(&out, "{\"segments\": [");
        for (uint64_t left = random_below(&seed, 4); left > 0; left--) {
            write_odd_segment(&out, &seed);
            out_raw(&out, left > 1 ? "," : "");
        }
        out_raw(&out, "], \"traces\": [");
        for (uint64_t left = random_below(&seed, 40); left > 0; left--) {
            write_odd_entry(&out, &seed);
            out_raw(&out, left > 1 ? "," : "");
        }
        out_raw(&out, "]}");
        assert_promises_kept((Bytes){out.buffer.items, out.buffer.count}, round % 4 == 0);
        arena_free(out.arena);
    }
}

enum { FRAME_KINDS = 300, STACK_KINDS = 12, DEEPEST = 9, ENTRIES = 200 };

typedef struct {
    size_t depth;
    uint32_t frames[DEEPEST];
} Shape;

/* Names with the very bytes that the fast paths look for. */
static const char *awkward_name(uint32_t frame) {
    static const char *const names[] = {"f", "operator[]", "x}]", "{lambda()#1}, {", "e", "} ]"};
    return names[frame % COUNT_OF(names)];
}

static void write_json_entry(Out *out, const Shape *shape) {
    out_raw(out, "{\"action\": \"alloc\", \"addr\": 1, \"size\": 1, \"frames\": [");
    for (size_t i = 0; i < shape->depth; i++) {
        out_format(out, "%s{\"line\": %u, \"name\": \"%s\"}", i > 0 ? ", " : "", shape->frames[i],
                   awkward_name(shape->frames[i]));
    }
    out_raw(out, "]}");
}

static void write_pickle_frame(Out *out, uint32_t frame, uint32_t line) {
    out_format(out, "(Vline");
    out_raw(out, "\nI");
    out_format(out, "%u", line);
    out_raw(out, "\nVname\nV");
    out_raw(out, awkward_name(frame));
    out_format(out, "\ndp%u\n0", frame);
}

static void write_pickle_entry(Out *out, const Shape *shape) {
    out_raw(out, "}\x94(\x8c\x06"
                 "action\x94\x8c\x05"
                 "alloc\x8c\x04"
                 "addr\x8a\x06\x01\x02\x03\x04\x05\x06");
    out_raw(out, shape->depth % 2 ? "\x8c\x04sizeM\x01\xff" : "\x8c\x04sizeJ\x01\x02\x03\x04");
    /* The text opcode makes the fast path give up part of the way through. */
    out_raw(out, shape->depth % 5 ? "\x8c\x07pool_idK\x01K\x02\x86\x94" : "Vtime_us\nI5\n");
    out_raw(out, shape->depth > 0 ? "\x8c\x06"
                                    "frames]\x94("
                                  : "\x8c\x06"
                                    "frames]\x94");
    for (size_t i = 0; i < shape->depth; i++) {
        uint32_t frame = shape->frames[i];
        uint8_t reference[] = {frame < 256 ? 'h' : 'j', (uint8_t)frame, (uint8_t)(frame >> 8), 0,
                               0};
        out_bytes(out, reference, frame < 256 ? 2 : 5);
    }
    out_raw(out, shape->depth > 0 ? "eu" : "u");
}

static Bytes random_trace(Arena *arena, uint64_t seed, bool as_pickle) {
    Shape shapes[STACK_KINDS];
    for (size_t i = 0; i < STACK_KINDS; i++) {
        shapes[i].depth = random_below(&seed, DEEPEST + 1);
        for (size_t level = 0; level < DEEPEST; level++) {
            shapes[i].frames[level] = (uint32_t)random_below(&seed, FRAME_KINDS);
        }
    }
    Out out = {.arena = arena};
    out_raw(&out, as_pickle ? "}(Vsegments\n]Vtraces\n](" : "{\"segments\": [], \"traces\": [");
    for (uint32_t frame = 0; as_pickle && frame < FRAME_KINDS; frame++) {
        write_pickle_frame(&out, frame, frame);
    }
    for (uint32_t i = 0; i < ENTRIES; i++) {
        const Shape *shape = &shapes[random_below(&seed, 4) > 0 ? i % STACK_KINDS
                                                                : random_below(&seed, STACK_KINDS)];
        if (as_pickle && i % 70 == 69) {
            write_pickle_frame(&out, shape->frames[0], 1000 + i); /* overwrites a memo entry */
        }
        out_raw(&out, as_pickle || i == 0 ? "" : ", ");
        (as_pickle ? write_pickle_entry : write_json_entry)(&out, shape);
    }
    out_raw(&out, as_pickle ? "eu." : "]}");
    return (Bytes){out.buffer.items, out.buffer.count};
}

static void the_fast_paths_agree_with_the_plain_ones(void **state) {
    for (uint64_t seed = 0; seed < 60; seed++) {
        Bytes input = random_trace(*state, seed, seed % 2);
        const char *plain = dump_model(*state, input, (LoadOptions){.plain = true});
        assert_string_equal(dump_model(*state, input, (LoadOptions){0}), plain);
        assert_string_equal(dump_model(*state, input, (LoadOptions){.chunk_size = 300 + 20 * seed}),
                            plain);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(every_form_gives_the_same_model_with_any_buffer),
        TEST(every_truncation_is_refused),
        TEST(damaged_files_break_no_promise),
        TEST(random_event_soup_breaks_no_promise),
        TEST(the_fast_paths_agree_with_the_plain_ones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
