/* The pickle reader's patterns, runs and folded memo, against the plain machine. */
#include "support/harness.h"

#include "load/pickle/pickle_memo.h"
#include "load/pickle/pickle_opcodes.h"
#include "render/write/out.h"
#include "support/model_dump.h"

enum { FRAMES = 20, STACKS = 6, ENTRIES = 400 };
enum { ACTION, ADDR, SIZE, TIME, FRAME_LIST, POOL, METADATA, CONTEXT, KEY_COUNT };

typedef enum { MEMOIZES, PUTS_BEFORE, PUTS_AFTER, STYLE_COUNT } Style;

typedef struct {
    Out out;
    uint64_t seed;
    Style style;
    uint32_t memo_count;
    uint32_t first_frame;
    uint32_t first_entry; /* in the memo */
    IndexVec lists;       /* memo indexes of frame lists */
    int order[KEY_COUNT];
} Pickler;

static void write_opcode(Pickler *pickler, Opcode opcode, uint64_t operand, size_t width) {
    out_bytes(&pickler->out, &(uint8_t){opcode}, 1);
    for (size_t i = 0; i < width; i++) {
        out_bytes(&pickler->out, &(uint8_t){(uint8_t)(operand >> 8 * i)}, 1);
    }
}

static void write_put(Pickler *pickler) {
    bool has_index = pickler->style != MEMOIZES;
    write_opcode(pickler, has_index ? OP_LONG_BINPUT : OP_MEMOIZE, pickler->memo_count++,
                 has_index ? 4 : 0);
}

static void write_get(Pickler *pickler, uint32_t index) {
    write_opcode(pickler, index < 256 ? OP_BINGET : OP_LONG_BINGET, index, index < 256 ? 1 : 4);
}

static void write_string(Pickler *pickler, const char *text) {
    write_opcode(pickler, OP_SHORT_BINUNICODE, strlen(text), 1);
    out_raw(&pickler->out, text);
    write_put(pickler);
}

static void open_container(Pickler *pickler, Opcode opcode) {
    write_opcode(pickler, opcode, 0, 0);
    if (pickler->style != PUTS_AFTER) {
        write_put(pickler);
    }
    write_opcode(pickler, OP_MARK, 0, 0);
}

static void close_container(Pickler *pickler, Opcode opcode) {
    write_opcode(pickler, opcode, 0, 0);
    if (pickler->style == PUTS_AFTER) {
        write_put(pickler);
    }
}

/* Mostly of one width. A signed one has its top bit set now and then, if it may be negative. */
static void write_number(Pickler *pickler, bool may_be_negative) {
    uint64_t *seed = &pickler->seed;
    uint64_t number = random_below(seed, 1U << 30) << 22 | random_below(seed, 1U << 22);
    size_t width = random_below(seed, 8) > 0 ? 6 : 1 + random_below(seed, 8);
    uint64_t sign = (uint64_t)1 << (8 * width - 1);
    number = may_be_negative && random_below(seed, 9) == 0 ? ~(number % sign) : number % sign;
    if (width <= 2 || width == 4) {
        write_opcode(pickler,
                     width == 1   ? OP_BININT1
                     : width == 2 ? OP_BININT2
                                  : OP_BININT,
                     number, width);
        return;
    }
    write_opcode(pickler, OP_LONG1, width, 1);
    write_opcode(pickler, (Opcode)(number & 0xff), number >> 8, width - 1);
}

static void write_frames(Pickler *pickler) {
    IndexVec *lists = &pickler->lists;
    if (lists->count > 0 && random_below(&pickler->seed, 3) == 0) {
        write_get(pickler, lists->items[random_below(&pickler->seed, lists->count)]);
        return;
    }
    uint64_t stack = random_below(&pickler->seed, STACKS);
    VEC_PUSH(pickler->out.arena, lists, pickler->memo_count);
    open_container(pickler, OP_EMPTY_LIST);
    for (uint64_t level = 0; level < stack; level++) {
        write_get(pickler, pickler->first_frame + (uint32_t)((stack * 7 + level) % FRAMES));
    }
    close_container(pickler, OP_APPENDS);
}

/* Now and then whatever an earlier entry put in the memo, which shows if that went wrong. */
static void write_metadata(Pickler *pickler, uint32_t memo_before) {
    uint32_t known = memo_before - pickler->first_entry;
    bool is_odd = known > 0 && random_below(&pickler->seed, 12) == 0;
    write_get(pickler,
              is_odd ? pickler->first_entry + (uint32_t)random_below(&pickler->seed, known) : ADDR);
}

static void write_entry(Pickler *pickler) {
    uint32_t memo_before = pickler->memo_count;
    open_container(pickler, OP_EMPTY_DICT);
    for (int i = 0; i < KEY_COUNT; i++) {
        int key = pickler->order[i];
        write_get(pickler, (uint32_t)key);
        if (key == ACTION) {
            write_get(pickler, KEY_COUNT + (uint32_t)random_below(&pickler->seed, 2));
        } else if (key == FRAME_LIST) {
            write_frames(pickler);
        } else if (key == POOL) {
            write_opcode(pickler, OP_BININT1, 0, 1);
            write_opcode(pickler, OP_BININT1, random_below(&pickler->seed, 30) == 0, 1);
            write_opcode(pickler, OP_TUPLE2, 0, 0);
            write_put(pickler);
        } else if (key == METADATA) {
            write_metadata(pickler, memo_before);
        } else if (key == CONTEXT) {
            write_string(pickler, random_below(&pickler->seed, 30) > 0 ? "N/A" : "0/0");
        } else {
            write_number(pickler, key == TIME);
        }
    }
    close_container(pickler, OP_SETITEMS);
}

static void write_shared_values(Pickler *pickler) {
    static const char *const words[] = {
        "action", "addr",          "size",          "time_us",
        "frames", "pool_id",       "user_metadata", "compile_context",
        "alloc",  "free_requested"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        write_string(pickler, words[i]);
        write_opcode(pickler, OP_POP, 0, 0);
    }
    pickler->first_frame = pickler->memo_count;
    for (int line = 1; line <= FRAMES; line++) {
        out_raw(&pickler->out, "(Vname\nVf\nVline\n");
        write_opcode(pickler, OP_BININT1, (uint64_t)line, 1);
        write_opcode(pickler, OP_DICT, 0, 0);
        write_put(pickler);
        write_opcode(pickler, OP_POP, 0, 0);
    }
    pickler->first_entry = pickler->memo_count;
}

static Bytes random_pickle(Arena *arena, uint64_t seed) {
    Pickler pickler = {{.arena = arena}, seed, (Style)(seed % STYLE_COUNT)};
    for (int i = 0; i < KEY_COUNT; i++) {
        uint64_t other = random_below(&pickler.seed, (uint64_t)i + 1);
        pickler.order[i] = pickler.order[other];
        pickler.order[other] = i;
    }
    out_raw(&pickler.out, "}");
    write_shared_values(&pickler);
    out_raw(&pickler.out, "(Vsegments\n]Vtraces\n](");
    for (int i = 0; i < ENTRIES; i++) {
        write_entry(&pickler);
        if (i % 50 == 49) { /* takes the last three out again, from what may be one run */
            out_raw(&pickler.out, "\x86\x86"
                                  "0");
        }
    }
    out_raw(&pickler.out, "eu.");
    return (Bytes){pickler.out.buffer.items, pickler.out.buffer.count};
}

static void patterns_agree_with_the_plain_machine(void **state) {
    for (uint64_t seed = 0; seed < 90; seed++) {
        Bytes input = random_pickle(*state, seed);
        const char *plain = dump_model(*state, input, (LoadOptions){.plain = true});
        assert_string_equal(dump_model(*state, input, (LoadOptions){0}), plain);
        assert_string_equal(dump_model(*state, input, (LoadOptions){.chunk_size = 300 + 20 * seed}),
                            plain);
    }
}

static void a_folded_memo_reads_as_a_flat_one(void **state) {
    for (uint64_t round = 0, seed = 1; round < 20; round++) {
        Memo memo = memo_new(*state, 30);
        NumberVec flat = {0};
        for (int stretch = 0; stretch < 60; stretch++) {
            size_t first = flat.count;
            int64_t value = (int64_t)random_below(&seed, 3) << 26;
            for (uint64_t left = random_below(&seed, 20); left > 0; left--, value++) {
                VEC_PUSH(*state, &flat, value);
                memo_append(&memo, make_value(VALUE_INT, value));
            }
            memo_fold_from(&memo, first + random_below(&seed, 3));
            if (round % 2 == 0 && flat.count > 0 && random_below(&seed, 20) == 0) {
                size_t index = random_below(&seed, flat.count);
                flat.items[index] = stretch;
                memo_set(&memo, index, make_value(VALUE_INT, stretch));
            }
        }
        assert_true(round % 2 == 0 || memo.entries.count < flat.count / 2);
        for (size_t i = 0; i < flat.count; i++) {
            assert_int_equal(memo_get(&memo, i).bits, flat.items[i]);
        }
        assert_int_equal(memo_get(&memo, flat.count).kind, MEMO_UNSET);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(patterns_agree_with_the_plain_machine),
        TEST(a_folded_memo_reads_as_a_flat_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
