#include "load/pickle/pickle_records.h"

enum { MOST_ITEMS = 40 };

/* The opcodes that make one item, or put it in the memo. */
typedef struct {
    const uint8_t *start;
    const uint8_t *end;
    size_t item;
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

/* Adds a token to the piece that the pattern has come to. */
static bool learn_token(Pattern *pattern, Memo *memo, const FlatDict *dict, const Token *token,
                        Value in_form) {
    Piece *piece = pattern->has_frames ? &pattern->tail : &pattern->head;
    size_t length = (size_t)(token->end - token->start);
    bool is_hole = in_form.kind == VALUE_HOLE;
    bool is_frames = is_hole && in_form.bits == HOLE_FRAMES;
    if (is_frames) {
        pattern->has_frames = true;
        return true;
    }
    if (token->is_put) {
        return !is_hole &&
               piece_add_put(piece, token->start, memo_pack(memo, dict->items[token->item]));
    }
    if (is_hole) {
        return piece_add_number(piece, token->start, length, (Hole)in_form.bits);
    }
    /* A new list goes into the memo, which fixed bytes would leave undone. */
    return *token->start != OP_EMPTY_LIST && piece_add_fixed(piece, token->start, length);
}

/* Between the tokens are the MARK, the SETITEMS and any pairs. */
static bool learn_between(Pattern *pattern, const uint8_t *start, const uint8_t *end) {
    return piece_add_fixed(pattern->has_frames ? &pattern->tail : &pattern->head, start,
                           (size_t)(end - start));
}

/* The entry's bytes go from `at`, by way of `mark`, to the cursor. */
static void learn_pattern(Machine *machine, const FlatDict *dict, const uint8_t *at,
                          const uint8_t *mark, Value entry) {
    Items form = store_pairs(machine->store, entry);
    Pattern pattern = {entry_parts(&machine->store->entries, (size_t)entry.bits),
                       .is_memoised = mark > at + 1};
    piece_add_fixed(&pattern.head, at, 1);
    if (pattern.is_memoised) {
        piece_add_put(&pattern.head, at + 1, MEMO_UNSET);
    }
    at = mark;
    for (size_t i = 0; i < dict->token_count; i++) {
        const Token *token = &dict->tokens[i];
        if (!learn_between(&pattern, at, token->start) ||
            !learn_token(&pattern, &machine->memo, dict, token, form.items[token->item])) {
            return;
        }
        at = token->end;
    }
    if (learn_between(&pattern, at, dict->cursor->at)) {
        patterns_add(&machine->patterns, &pattern);
    }
}

static bool take_flat_dict(Machine *machine, Cursor *cursor) {
    Memo *memo = &machine->memo;
    size_t own_entry = memo->entries.count;
    const uint8_t *start = cursor->at++;
    bool is_memoised = cursor_memo_put(cursor);
    if (is_memoised) {
        VEC_PUSH(memo->arena, &memo->entries, MEMO_UNSET);
    }
    const uint8_t *mark = cursor->at;
    FlatDict dict; /* too large to clear for every frame */
    dict.cursor = cursor;
    dict.store = machine->store;
    dict.count = 0;
    dict.token_count = 0;
    if (!read_pairs(&dict)) {
        memo->entries.count = own_entry;
        return false;
    }
    Value record = store_dict(machine->store, (Items){dict.items, dict.count});
    if (is_memoised) {
        memo->entries.items[own_entry] = memo_pack(memo, record);
    }
    if (record.kind == VALUE_ENTRIES && patterns_want_more(&machine->patterns)) {
        learn_pattern(machine, &dict, start, mark, record);
    }
    machine_push(machine, record);
    return true;
}

bool pickle_take_records(Machine *machine) {
    Reader *reader = machine->reader;
    Entries *entries = &machine->store->entries;
    Cursor cursor = {reader->at, reader->end, &machine->memo, &machine->stack_runs};
    size_t first = entries->packed.count;
    uint32_t count = patterns_read(&machine->patterns, &cursor, entries);
    if (count > 0) {
        machine_push(machine, (Value){VALUE_ENTRIES, count, (int64_t)first});
    } else if (!cursor_has_margin(&cursor) || !take_flat_dict(machine, &cursor)) {
        return false;
    }
    reader->at = cursor.at;
    return true;
}
