#include "load/pickle/pickle_records.h"

#include "load/schema/vocabulary.h"

enum { MOST_ITEMS = 40 };

/* Where the bytes of a dict may differ from those of the next. */
typedef struct {
    const uint8_t *start;
    const uint8_t *end;
    size_t item; /* that was read there, or put in the memo */
    bool is_put;
} Token;

typedef struct {
    Cursor *cursor;
    Store *store;
    Value items[MOST_ITEMS];
    size_t count;
    Token tokens[2 * MOST_ITEMS];
    size_t token_count;
} FlatDict;

static inline bool read_item(FlatDict *dict, Value *item) {
    Cursor *cursor = dict->cursor;
    const uint8_t *at = cursor->at;
    switch (at[0]) {
    case OP_BINGET:
    case OP_LONG_BINGET:
        return cursor_reference(cursor, item);
    case OP_EMPTY_LIST:
        return cursor_list(cursor, item);
    case OP_SHORT_BINUNICODE:
        *item = store_string(dict->store, at + 2, at[1]);
        cursor->at += 2 + at[1];
        return true;
    case OP_BINUNICODE:
        if (four_bytes(at + 1) > UINT8_MAX) {
            return false;
        }
        *item = store_string(dict->store, at + 5, at[1]);
        cursor->at += 5 + at[1];
        return true;
    default:
        *item = make_value(VALUE_INT, 0);
        return cursor_integer(cursor, &item->bits);
    }
}

/* Only a pair of integers, as a pool's id is. */
static bool make_pair(FlatDict *dict) {
    if (dict->count < 2 || dict->items[dict->count - 2].kind != VALUE_INT ||
        dict->items[dict->count - 1].kind != VALUE_INT) {
        return false;
    }
    Value *pair = &dict->items[--dict->count - 1];
    *pair = store_plain_list(dict->store, (Items){pair, 2});
    dict->cursor->at++;
    /* The tokens that made it are fixed bytes now. */
    while (dict->token_count > 0 && dict->tokens[dict->token_count - 1].item + 1 >= dict->count) {
        if (dict->tokens[--dict->token_count].is_put) {
            return false;
        }
    }
    return true;
}

static inline bool step(FlatDict *dict) {
    Cursor *cursor = dict->cursor;
    const uint8_t *start = cursor->at;
    if (*start == OP_TUPLE2) {
        return make_pair(dict);
    }
    bool is_put = dict->count > 0 && cursor_memo_put(cursor);
    if (is_put) {
        memo_append(cursor->memo, dict->items[dict->count - 1]);
    } else if (!read_item(dict, &dict->items[dict->count++])) {
        return false;
    }
    dict->tokens[dict->token_count++] = (Token){start, cursor->at, dict->count - 1, is_put};
    return true;
}

static bool read_pairs(FlatDict *dict) {
    Cursor *cursor = dict->cursor;
    if (*cursor->at++ != OP_MARK) {
        return false;
    }
    while (cursor_has_margin(cursor) && dict->count < MOST_ITEMS &&
           dict->token_count < COUNT_OF(dict->tokens)) {
        if (*cursor->at == OP_SETITEMS) {
            cursor->at++;
            return is_whole_record((Items){dict->items, dict->count});
        }
        if (!step(dict)) {
            return false;
        }
    }
    return false;
}

/* GAP_NONE if the token is fixed bytes, and GAP_END if no pattern can have it. */
static Gap gap_of(const Token *token, Value in_form) {
    if (in_form.kind != VALUE_HOLE) {
        /* A new list goes into the memo, which fixed bytes would leave undone. */
        return token->is_put                    ? GAP_PUT_CONSTANT
               : *token->start == OP_EMPTY_LIST ? GAP_END
                                                : GAP_NONE;
    }
    if (token->is_put) {
        return in_form.bits == HOLE_FRAMES ? GAP_PUT_FRAMES : GAP_END;
    }
    return in_form.bits == HOLE_HIGH_ADDRESS ? GAP_END : (Gap)in_form.bits;
}

static void learn_pattern(Machine *machine, const FlatDict *dict, const uint8_t *fixed,
                          Value entry) {
    const Store *store = machine->store;
    /* An OOM's free bytes fit their hole only if they are a size, which a pattern would not check.
     */
    if (store_lookup(store, entry, "action").bits == WORD_FIRST_ACTION + ACTION_OOM) {
        return;
    }
    Items form = store_pairs(store, entry);
    Pattern pattern = {.parts = entry_parts(&store->entries, (size_t)entry.bits)};
    for (size_t i = 0; i < dict->token_count; i++) {
        const Token *token = &dict->tokens[i];
        Gap gap = gap_of(token, form.items[token->item]);
        if (gap == GAP_NONE) {
            continue;
        }
        uint32_t memo_entry =
            gap == GAP_PUT_CONSTANT ? memo_pack(&machine->memo, dict->items[token->item]) : 0;
        if (gap == GAP_END ||
            !pattern_extend(&pattern, fixed, (size_t)(token->start - fixed), gap, memo_entry)) {
            return;
        }
        fixed = token->end;
    }
    if (pattern_extend(&pattern, fixed, (size_t)(dict->cursor->at - fixed), GAP_END, 0)) {
        patterns_add(&machine->patterns, &pattern);
    }
}

static bool read_flat_dict(Machine *machine, Cursor *cursor, Value *record) {
    const uint8_t *start = cursor->at;
    FlatDict dict; /* too large to clear for every frame */
    dict.cursor = cursor;
    dict.store = machine->store;
    dict.count = 0;
    dict.token_count = 0;
    if (!read_pairs(&dict)) {
        return false;
    }
    *record = store_dict(machine->store, (Items){dict.items, dict.count});
    if (record->kind == VALUE_ENTRIES) {
        learn_pattern(machine, &dict, start, *record);
    }
    return true;
}

bool pickle_take_record(Machine *machine) {
    Memo *memo = &machine->memo;
    Cursor cursor = {machine->reader->at, machine->reader->end, memo, &machine->stack_runs};
    if (!cursor_has_margin(&cursor)) {
        return false;
    }
    size_t own_entry = memo->entries.count;
    bool is_memoised = cursor_memo_put(&cursor);
    if (is_memoised) {
        VEC_PUSH(memo->arena, &memo->entries, MEMO_UNSET);
    }
    EntryParts parts;
    Value record;
    if (patterns_read(&machine->patterns, &cursor, &parts)) {
        record = entries_add(&machine->store->entries, &parts);
    } else if (!read_flat_dict(machine, &cursor, &record)) {
        memo->entries.count = own_entry;
        return false;
    }
    if (is_memoised) {
        memo->entries.items[own_entry] = memo_pack(memo, record);
    }
    machine->reader->at = cursor.at;
    machine_push(machine, record);
    return true;
}
