#include "load/pickle/pickle_records.h"

#include "load/pickle/pickle_opcodes.h"

/* No step looks further ahead than MARGIN, so one check covers all its reads. */
enum { MOST_ITEMS = 40, MARGIN = 272 };

typedef struct {
    Machine *machine;
    const uint8_t *at;
    const uint8_t *end;
    Value *next_item;
} Cursor;

static inline uint32_t four_bytes(const uint8_t *at) {
    return at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
}

static inline bool push(Cursor *cursor, Value value, size_t length) {
    *cursor->next_item++ = value;
    cursor->at += length;
    return true;
}

static inline bool push_memoised(Cursor *cursor, uint32_t index, size_t length) {
    Value value = memo_get(&cursor->machine->memo, index);
    return !is_open(value) && push(cursor, value, length);
}

/* Addresses and times have up to seven bytes, and are not negative. */
static inline bool push_long(Cursor *cursor) {
    const uint8_t *at = cursor->at;
    size_t length = at[1];
    if (length < 1 || length > 7 || at[1 + length] >= 0x80) {
        return false;
    }
    uint64_t word = four_bytes(at + 2) | (uint64_t)four_bytes(at + 6) << 32;
    uint64_t mask = ((uint64_t)1 << 8 * length) - 1;
    return push(cursor, make_value(VALUE_INT, (int64_t)(word & mask)), 2 + length);
}

/* Steps over an opcode that stores into the next memo entry, if one is there. */
static inline bool skip_memo_put(Cursor *cursor) {
    const uint8_t *at = cursor->at;
    bool is_put =
        at[0] == OP_LONG_BINPUT && four_bytes(at + 1) == cursor->machine->memo.entries.count;
    cursor->at += at[0] == OP_MEMOIZE ? 1 : is_put ? 5 : 0;
    return cursor->at != at;
}

static inline void memoise(Memo *memo, Value value) {
    VEC_PUSH(memo->arena, &memo->entries, memo_pack(memo, value));
}

static inline bool push_list(Cursor *cursor) {
    Machine *machine = cursor->machine;
    cursor->at++;
    bool is_memoised = skip_memo_put(cursor);
    Value list;
    size_t length = 0;
    if (cursor->at[0] == OP_MARK) {
        cursor->at++;
        length = stack_runs_find(&machine->stack_runs, cursor->at,
                                 (size_t)(cursor->end - cursor->at), &list);
        if (length == 0) {
            return false;
        }
    } else {
        list = EMPTY_LIST; /* an APPEND to it will make us give up */
    }
    if (is_memoised) {
        memoise(&machine->memo, list);
    }
    return push(cursor, list, length);
}

/* Opcodes that work on what has just been pushed. */
static bool revise_items(Cursor *cursor, const Value *items) {
    if (cursor->at[0] == OP_TUPLE2 && cursor->next_item - items >= 2) {
        cursor->next_item -= 2;
        return push(cursor, store_list(cursor->machine->store, (Items){cursor->next_item, 2}), 1);
    }
    if (cursor->next_item == items || !skip_memo_put(cursor)) {
        return false;
    }
    memoise(&cursor->machine->memo, cursor->next_item[-1]);
    return true;
}

static inline bool step(Cursor *cursor, const Value *items) {
    const uint8_t *at = cursor->at;
    if (at[0] == OP_BINGET) {
        return push_memoised(cursor, at[1], 2);
    }
    switch (at[0]) {
    case OP_LONG_BINGET:
        return push_memoised(cursor, four_bytes(at + 1), 5);
    case OP_BININT1:
        return push(cursor, make_value(VALUE_INT, at[1]), 2);
    case OP_BININT2:
        return push(cursor, make_value(VALUE_INT, at[1] | at[2] << 8), 3);
    case OP_BININT:
        return push(cursor, make_value(VALUE_INT, (int32_t)four_bytes(at + 1)), 5);
    case OP_LONG1:
        return push_long(cursor);
    case OP_EMPTY_LIST:
        return push_list(cursor);
    case OP_SHORT_BINUNICODE:
        return push(cursor, store_string(cursor->machine->store, at + 2, at[1]), 2 + (size_t)at[1]);
    default:
        return revise_items(cursor, items);
    }
}

static inline bool read_record(Cursor *cursor, Value *items, Value *record) {
    if (*cursor->at++ != OP_MARK) {
        return false;
    }
    while (cursor->end - cursor->at >= MARGIN && cursor->next_item < items + MOST_ITEMS) {
        if (*cursor->at == OP_SETITEMS) {
            Items pairs = {items, (size_t)(cursor->next_item - items)};
            if (!is_whole_record(pairs)) {
                return false;
            }
            *record = store_dict(cursor->machine->store, pairs);
            return true;
        }
        if (!step(cursor, items)) {
            return false;
        }
    }
    return false;
}

bool pickle_take_record(Machine *machine) {
    Value items[MOST_ITEMS];
    Cursor cursor = {machine, machine->reader->at, machine->reader->end, items};
    Memo *memo = &machine->memo;
    if (cursor.end - cursor.at < MARGIN) {
        return false;
    }
    size_t own_entry = memo->entries.count;
    bool is_memoised = skip_memo_put(&cursor);
    if (is_memoised) {
        VEC_PUSH(memo->arena, &memo->entries, MEMO_UNSET);
    }
    Value record;
    if (!read_record(&cursor, items, &record)) {
        memo->entries.count = own_entry;
        return false;
    }
    if (is_memoised) {
        memo->entries.items[own_entry] = memo_pack(memo, record);
    }
    machine->reader->at = cursor.at + 1;
    machine_push(machine, record);
    return true;
}
