/* A fast path for the opcodes that only push a value, which are most of a trace entry. It keeps the
 * read position and the stack's top in registers, and checks their bounds once for a whole run. */
#ifndef SNAPVIZ_LOAD_PICKLE_PUSHES_H
#define SNAPVIZ_LOAD_PICKLE_PUSHES_H

#include "load/pickle_machine.h"
#include "load/pickle_opcodes.h"

/* A run is at most PUSHES_AT_ONCE opcodes, none of which looks at more than LONGEST_PUSH bytes. */
enum { PUSHES_AT_ONCE = 32, LONGEST_PUSH = 10 };

static inline uint32_t four_bytes(const uint8_t *at) {
    return at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
}

/* A LONG1 of 1 to 7 bytes that is not negative, as addresses and times are. */
static inline size_t decode_long(const uint8_t *at, Value *value) {
    size_t length = at[1];
    if (length < 1 || length > 7 || at[1 + length] >= 0x80) {
        return 0;
    }
    uint64_t word = four_bytes(at + 2) | (uint64_t)four_bytes(at + 6) << 32;
    *value = make_value(VALUE_INT, (int64_t)(word & (((uint64_t)1 << 8 * length) - 1)));
    return 2 + length;
}

/* Returns the length of the opcode at `at`, or 0 if it is one for the general path. */
static inline size_t decode_push(const Memo *memo, const uint8_t *at, Value *value) {
    if (at[0] == OP_BINGET) {
        *value = memo_get(memo, at[1]);
        return is_open(*value) ? 0 : 2;
    }
    switch (at[0]) {
    case OP_LONG_BINGET:
        *value = memo_get(memo, four_bytes(at + 1));
        return is_open(*value) ? 0 : 5;
    case OP_BININT1:
        *value = make_value(VALUE_INT, at[1]);
        return 2;
    case OP_BININT:
        *value = make_value(VALUE_INT, (int32_t)four_bytes(at + 1));
        return 5;
    case OP_LONG1:
        return decode_long(at, value);
    default:
        return 0;
    }
}

static inline void pickle_run_pushes(Machine *machine) {
    const uint8_t *at = machine->reader->at;
    if (machine->reader->end - at < PUSHES_AT_ONCE * LONGEST_PUSH) {
        return;
    }
    VEC_RESERVE(machine->arena, &machine->stack, PUSHES_AT_ONCE);
    const Memo memo = machine->memo;
    Value *free_places = machine->stack.items + machine->stack.count;
    size_t count = 0;
    for (size_t length;
         count < PUSHES_AT_ONCE && (length = decode_push(&memo, at, &free_places[count])) > 0;) {
        at += length;
        count++;
    }
    machine->reader->at = at;
    machine->stack.count += count;
}

#endif
