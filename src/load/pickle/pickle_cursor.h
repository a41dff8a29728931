/* The operands that the fast paths read straight from the reader's window. Each function returns
 * false at anything unexpected. */
#ifndef SNAPVIZ_LOAD_PICKLE_PICKLE_CURSOR_H
#define SNAPVIZ_LOAD_PICKLE_PICKLE_CURSOR_H

#include "load/pickle/pickle_opcodes.h"
#include "load/pickle/pickle_stacks.h"

/* Callers make sure of this many bytes before each step, so that none of its reads needs a check.
 */
enum { CURSOR_MARGIN = 272 };

typedef struct {
    const uint8_t *at;
    const uint8_t *end;
    Memo *memo;
    StackRuns *stack_runs;
} Cursor;

static inline bool cursor_has_margin(const Cursor *cursor) {
    return cursor->end - cursor->at >= CURSOR_MARGIN;
}

static inline uint32_t four_bytes(const uint8_t *at) {
    return at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
}

static inline uint64_t eight_bytes(const uint8_t *at) {
    return four_bytes(at) | (uint64_t)four_bytes(at + 4) << 32;
}

static inline bool cursor_integer(Cursor *cursor, int64_t *number) {
    const uint8_t *at = cursor->at;
    size_t length = at[1];
    if (at[0] == OP_LONG1 && length >= 1 && length <= 8 && (length == 8 || at[1 + length] < 0x80)) {
        *number = (int64_t)(eight_bytes(at + 2) & UINT64_MAX >> (64 - 8 * length));
        cursor->at += 2 + length;
    } else if (at[0] == OP_BININT) {
        *number = (int32_t)four_bytes(at + 1);
        cursor->at += 5;
    } else if (at[0] == OP_BININT2) {
        *number = at[1] | at[2] << 8;
        cursor->at += 3;
    } else if (at[0] == OP_BININT1) {
        *number = at[1];
        cursor->at += 2;
    }
    return cursor->at != at;
}

/* A reference to a finished value in the memo. */
static inline bool cursor_reference(Cursor *cursor, Value *value) {
    const uint8_t *at = cursor->at;
    if (at[0] != OP_BINGET && at[0] != OP_LONG_BINGET) {
        return false;
    }
    *value = memo_get(cursor->memo, at[0] == OP_BINGET ? at[1] : four_bytes(at + 1));
    cursor->at += at[0] == OP_BINGET ? 2 : 5;
    return value->kind < VALUE_OPEN_LIST;
}

/* Steps over an opcode that stores into the next memo entry. The caller does the storing. */
static inline bool cursor_memo_put(Cursor *cursor) {
    const uint8_t *at = cursor->at;
    if (at[0] == OP_MEMOIZE) {
        cursor->at++;
    } else if (at[0] == OP_LONG_BINPUT && four_bytes(at + 1) == memo_count(cursor->memo)) {
        cursor->at += 5;
    }
    return cursor->at != at;
}

/* An empty list, or a list of references to dicts that is filled in one batch. */
static inline bool cursor_list(Cursor *cursor, Value *list) {
    if (*cursor->at++ != OP_EMPTY_LIST) {
        return false;
    }
    bool is_memoised = cursor_memo_put(cursor);
    *list = EMPTY_LIST; /* an APPEND to it will make the caller give up */
    if (cursor->at[0] == OP_MARK && cursor->at[1] == OP_APPENDS) {
        cursor->at += 2; /* as the C++ pickler writes an empty list */
    } else if (cursor->at[0] == OP_MARK) {
        const uint8_t *run = cursor->at + 1;
        size_t length = stack_runs_find(cursor->stack_runs, run, (size_t)(cursor->end - run), list);
        if (length == 0) {
            return false;
        }
        cursor->at = run + length;
    }
    if (is_memoised) {
        memo_append(cursor->memo, *list);
    }
    return true;
}

#endif
