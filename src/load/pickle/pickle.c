#include "load/pickle/pickle.h"

#include "load/limits.h"
#include "load/pickle/pickle_opcodes.h"
#include "load/pickle/pickle_records.h"
#include "load/pickle/pickle_text.h"

enum { UNFOLDED_MEMO_ENTRIES = 1 << 18 };

static inline const uint8_t *take_bytes(Machine *machine, size_t count) {
    Reader *reader = machine->reader;
    reader_need(reader, count, "pickle");
    reader->at += count;
    return reader->at - count;
}

static inline uint64_t take_unsigned(Machine *machine, size_t size) {
    return little_endian(take_bytes(machine, size), size);
}

static void push_string(Machine *machine, uint64_t length) {
    if (length > MAX_RECORD_SIZE) {
        fail_too_long("a string", reader_offset(machine->reader));
    }
    machine_push(machine, store_string(machine->store, take_bytes(machine, length), length));
}

/* Replaces `operands` values with an inert one. */
static void push_opaque(Machine *machine, size_t operands) {
    machine_pop(machine, operands);
    machine_push(machine, make_value(VALUE_OPAQUE, 0));
}

static void push_skipped(Machine *machine, uint64_t length) {
    if (!reader_skip(machine->reader, length)) {
        reader_fail_truncated(machine->reader, "pickle");
    }
    push_opaque(machine, 0);
}

/* A little-endian two's complement integer of any length. */
static void push_long(Machine *machine, uint64_t length) {
    if (length > 9) {
        push_skipped(machine, length);
        return;
    }
    const uint8_t *bytes = take_bytes(machine, length);
    uint64_t bits = little_endian(bytes, min_size(length, 8));
    if (length == 9) {
        machine_push(machine, bytes[8] == 0 ? unsigned_value(bits) : make_value(VALUE_OPAQUE, 0));
        return;
    }
    if (length > 0 && length < 8 && bytes[length - 1] >= 0x80) {
        bits |= UINT64_MAX << (8 * length);
    }
    machine_push(machine, make_value(VALUE_INT, (int64_t)bits));
}

static void push_big_endian_float(Machine *machine) {
    const uint8_t *bytes = take_bytes(machine, 8);
    uint64_t bits = 0;
    for (int i = 0; i < 8; i++) {
        bits = bits << 8 | bytes[i];
    }
    double number;
    memcpy(&number, &bits, sizeof number);
    machine_push(machine, float_value(number));
}

static void push_tuple(Machine *machine, Items items) {
    machine_push(machine, store_list(machine->store, items));
}

/* Protocol 0 starts a list or dict from the values above a mark. */
static void open_from_mark(Machine *machine, ValueKind kind) {
    Items items = machine_pop_to_mark(machine);
    if (items.count == 0) {
        machine_open(machine, kind);
        return;
    }
    /* Opening overwrites the first item's place on the stack, so move the items off it. */
    Items saved = store_items(machine->store, store_plain_dict(machine->store, items));
    machine_open(machine, kind);
    machine_fill(machine, kind, saved);
}

static uint64_t take_text_index(Machine *machine) {
    Value index = pickle_text_integer(machine);
    return index.kind == VALUE_OPAQUE ? UINT64_MAX : (uint64_t)index.bits;
}

static void pop_value_or_mark(Machine *machine) {
    if (machine->marks.count > 0 && VEC_LAST(&machine->marks).position == machine->stack.count) {
        machine_pop_to_mark(machine);
    } else {
        machine_pop(machine, 1);
    }
}

static void duplicate_top(Machine *machine) {
    Value top = machine_pop(machine, 1).items[0];
    machine_push(machine, top);
    machine_push(machine, top);
}

/* Opcodes that make objects, which stay inert. */
static bool run_object_opcode(Machine *machine, uint8_t opcode) {
    switch (opcode) {
    case OP_INST:
    case OP_GLOBAL:
        pickle_skip_line(machine); /* the module, then the name */
        pickle_skip_line(machine);
        if (opcode == OP_INST) {
            machine_pop_to_mark(machine);
        }
        push_opaque(machine, 0);
        return true;
    case OP_PERSID:
        pickle_skip_line(machine);
        push_opaque(machine, 0);
        return true;
    case OP_OBJ:
    case OP_FROZENSET:
        machine_pop_to_mark(machine);
        push_opaque(machine, 0);
        return true;
    case OP_EMPTY_SET:
    case OP_NEXT_BUFFER:
        push_opaque(machine, 0);
        return true;
    case OP_BINPERSID:
    case OP_READONLY_BUFFER:
        push_opaque(machine, 1);
        return true;
    case OP_STACK_GLOBAL:
        push_opaque(machine, 2);
        return true;
    case OP_REDUCE:
    case OP_NEWOBJ:
    case OP_NEWOBJ_EX:
        machine_open_object(machine, machine_pop(machine, opcode == OP_NEWOBJ_EX ? 3 : 2));
        return true;
    case OP_BUILD:
        machine_build(machine);
        return true;
    case OP_EXT1:
    case OP_EXT2:
    case OP_EXT4:
        push_skipped(machine, 1U << (opcode - OP_EXT1));
        return true;
    case OP_SHORT_BINBYTES:
        push_skipped(machine, take_unsigned(machine, 1));
        return true;
    case OP_BINBYTES:
        push_skipped(machine, take_unsigned(machine, 4));
        return true;
    case OP_BINBYTES8:
    case OP_BYTEARRAY8:
        push_skipped(machine, take_unsigned(machine, 8));
        return true;
    default:
        return false;
    }
}

/* The opcodes of protocol 0. */
static bool run_text_opcode(Machine *machine, uint8_t opcode) {
    switch (opcode) {
    case OP_INT:
    case OP_LONG:
        machine_push(machine, pickle_text_integer(machine));
        return true;
    case OP_FLOAT:
        machine_push(machine, pickle_text_float(machine));
        return true;
    case OP_UNICODE:
        machine_push(machine, pickle_text_unicode(machine));
        return true;
    case OP_STRING:
        machine_push(machine, pickle_text_string(machine));
        return true;
    case OP_GET:
        machine_memo_get(machine, take_text_index(machine));
        return true;
    case OP_PUT:
        machine_memo_put(machine, take_text_index(machine));
        return true;
    case OP_LIST:
        open_from_mark(machine, VALUE_OPEN_LIST);
        return true;
    case OP_DICT:
        open_from_mark(machine, VALUE_OPEN_DICT);
        return true;
    case OP_APPEND:
        machine_fill(machine, VALUE_OPEN_LIST, machine_pop(machine, 1));
        return true;
    case OP_SETITEM:
        machine_fill(machine, VALUE_OPEN_DICT, machine_pop(machine, 2));
        return true;
    case OP_TUPLE:
        push_tuple(machine, machine_pop_to_mark(machine));
        return true;
    case OP_POP:
        pop_value_or_mark(machine);
        return true;
    case OP_DUP:
        duplicate_top(machine);
        return true;
    default:
        return false;
    }
}

static void run_uncommon_opcode(Machine *machine, uint8_t opcode) {
    switch (opcode) {
    case OP_PROTO:
        if (take_unsigned(machine, 1) > HIGHEST_PROTOCOL) {
            machine_fail(machine, "its protocol is newer than 5");
        }
        break;
    case OP_FRAME:
        take_bytes(machine, 8); /* only a hint for buffering */
        break;
    case OP_NONE:
        machine_push(machine, make_value(VALUE_NONE, 0));
        break;
    case OP_NEWTRUE:
    case OP_NEWFALSE:
        machine_push(machine, make_value(VALUE_BOOL, opcode == OP_NEWTRUE));
        break;
    case OP_BINFLOAT:
        push_big_endian_float(machine);
        break;
    case OP_LONG4:
        push_long(machine, take_unsigned(machine, 4));
        break;
    case OP_SHORT_BINUNICODE:
    case OP_SHORT_BINSTRING:
        push_string(machine, take_unsigned(machine, 1));
        break;
    case OP_BINUNICODE:
    case OP_BINSTRING:
        push_string(machine, take_unsigned(machine, 4));
        break;
    case OP_BINUNICODE8:
        push_string(machine, take_unsigned(machine, 8));
        break;
    case OP_EMPTY_TUPLE:
        push_tuple(machine, (Items){0});
        break;
    case OP_TUPLE1:
    case OP_TUPLE2:
    case OP_TUPLE3:
        push_tuple(machine, machine_pop(machine, (size_t)opcode - OP_TUPLE1 + 1));
        break;
    case OP_POP_MARK:
    case OP_ADDITEMS:
        machine_pop_to_mark(machine);
        break;
    default:
        if (!run_text_opcode(machine, opcode) && !run_object_opcode(machine, opcode)) {
            machine_fail(machine, arena_printf(machine->arena, "0x%02x is no opcode", opcode));
        }
    }
}

/* The opcodes that a trace entry is made of. */
static inline void run_opcode(Machine *machine, uint8_t opcode) {
    switch (opcode) {
    case OP_BINGET:
        machine_memo_get(machine, take_unsigned(machine, 1));
        break;
    case OP_LONG_BINGET:
        machine_memo_get(machine, take_unsigned(machine, 4));
        break;
    case OP_MEMOIZE:
        machine_memo_put(machine, memo_count(&machine->memo));
        break;
    case OP_BINPUT:
        machine_memo_put(machine, take_unsigned(machine, 1));
        break;
    case OP_LONG_BINPUT:
        machine_memo_put(machine, take_unsigned(machine, 4));
        break;
    case OP_BININT1:
        machine_push(machine, make_value(VALUE_INT, (int64_t)take_unsigned(machine, 1)));
        break;
    case OP_BININT2:
        machine_push(machine, make_value(VALUE_INT, (int64_t)take_unsigned(machine, 2)));
        break;
    case OP_BININT:
        machine_push(machine, make_value(VALUE_INT, (int32_t)take_unsigned(machine, 4)));
        break;
    case OP_LONG1:
        push_long(machine, take_unsigned(machine, 1));
        break;
    case OP_EMPTY_DICT:
        machine_open(machine, VALUE_OPEN_DICT);
        break;
    case OP_EMPTY_LIST:
        machine_open(machine, VALUE_OPEN_LIST);
        break;
    case OP_MARK:
        machine_mark(machine);
        break;
    case OP_APPENDS:
        machine_fill(machine, VALUE_OPEN_LIST, machine_pop_to_mark(machine));
        break;
    case OP_SETITEMS:
        machine_set_batch(machine);
        break;
    default:
        run_uncommon_opcode(machine, opcode);
    }
}

Value pickle_read(Store *store, Reader *reader, bool plain) {
    Arena *arena = arena_new(store->arena);
    Machine *machine = NEW(arena, Machine);
    machine->arena = arena;
    machine->reader = reader;
    machine->store = store;
    machine->memo = memo_new(arena, plain ? SIZE_MAX : UNFOLDED_MEMO_ENTRIES);
    machine->stack_runs.memo = &machine->memo;
    machine->stack_runs.store = store;
    machine->stack_runs.runs.parent = arena;
    VEC_RESERVE(arena, &machine->stack, 1);

    for (;;) {
        reader_need(reader, 1, "pickle");
        if (*reader->at == OP_EMPTY_DICT && !plain && pickle_take_records(machine)) {
            continue;
        }
        uint8_t opcode = *reader->at++;
        if (opcode == OP_STOP) {
            break;
        }
        run_opcode(machine, opcode);
    }
    Value root = machine_pop(machine, 1).items[0];
    arena_free(arena);
    return root;
}
