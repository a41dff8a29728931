#include "load/pickle/pickle_patterns.h"

#include "base/hash.h"

enum { NUMBER_BITS = 53, COMPARED_AT_ONCE = 16, READ_AT_ONCE = 128 };

enum {
    COST_OF_LEARNING = 4,
    MOST_DEBT = 2 * MOST_PATTERNS * COST_OF_LEARNING,
    LENGTH_OF_REST = 4096
};

_Static_assert((int64_t)1 << NUMBER_BITS <= MAX_SIZE, "any such number must fit any hole");
_Static_assert(2 * LONGEST_PIECE <= CURSOR_MARGIN, "a piece is read unchecked");

bool piece_add_fixed(Piece *piece, const uint8_t *bytes, size_t length) {
    if (length > LONGEST_PIECE - piece->length) {
        return false;
    }
    memcpy(piece->bytes + piece->length, bytes, length);
    memset(piece->mask + piece->length, 0xff, length);
    piece->length += length;
    return true;
}

/* Leaves the low `bits` of the last `width` bytes open, and wants the others to be zero. */
static uint64_t open_operand(Piece *piece, size_t width, size_t bits) {
    uint64_t open = ((uint64_t)1 << bits) - 1;
    for (size_t i = 0; i < width; i++) {
        piece->bytes[piece->length - width + i] = 0;
        piece->mask[piece->length - width + i] = (uint8_t) ~(open >> 8 * i);
    }
    return open;
}

bool piece_add_number(Piece *piece, const uint8_t *opcode, size_t length, Hole hole) {
    bool is_signed = *opcode == OP_LONG1 || *opcode == OP_BININT;
    if (!(is_signed || *opcode == OP_BININT1 || *opcode == OP_BININT2) || hole >= HOLE_FRAMES ||
        !piece_add_fixed(piece, opcode, length)) {
        return false;
    }
    size_t width = length - (*opcode == OP_LONG1 ? 2 : 1);
    uint64_t mask = open_operand(piece, width, min_size(8 * width - is_signed, NUMBER_BITS));
    piece->numbers[hole] = (PatternNumber){mask, piece->length - width};
    piece->has_numbers = true;
    return true;
}

bool piece_add_put(Piece *piece, const uint8_t *opcode, uint32_t memo_entry) {
    bool has_index = *opcode == OP_LONG_BINPUT;
    if (piece->put_count == MOST_PUTS || !piece_add_fixed(piece, opcode, has_index ? 5 : 1)) {
        return false;
    }
    if (has_index) {
        open_operand(piece, 4, 32);
        piece->index_offsets[piece->put_count] = (uint8_t)(piece->length - 4);
        piece->has_indexes = true;
    }
    piece->memo_entries[piece->put_count++] = memo_entry;
    return true;
}

bool patterns_want_more(Patterns *patterns) {
    if (patterns->rest > 0) {
        patterns->rest--;
        return false;
    }
    patterns->debt += COST_OF_LEARNING;
    if (patterns->debt > MOST_DEBT) {
        patterns->count = 0;
        patterns->debt = 0;
        patterns->rest = LENGTH_OF_REST;
    }
    return patterns->rest == 0;
}

static bool has_number(const Pattern *pattern, Hole hole) {
    return (pattern->head.numbers[hole].mask | pattern->tail.numbers[hole].mask) != 0;
}

void patterns_add(Patterns *patterns, const Pattern *pattern) {
    Pattern *added = &patterns->ring[patterns->count++ % MOST_PATTERNS];
    *added = *pattern;
    EntryParts *parts = &added->parts;
    parts->address = has_number(pattern, HOLE_ADDRESS) ? 0 : parts->address;
    parts->time_us = has_number(pattern, HOLE_TIME) ? 0 : parts->time_us;
    parts->kind.size = has_number(pattern, HOLE_SIZE) ? 0 : parts->kind.size;
}

/* Written so that compilers make one vector instruction of each operator. */
static inline bool has_fixed_bytes(const Piece *piece, const uint8_t *at) {
    uint8_t differences[COMPARED_AT_ONCE] = {0};
    size_t start = 0;
    do {
        for (size_t i = 0; i < COMPARED_AT_ONCE; i++) {
            differences[i] |= (at[start + i] & piece->mask[start + i]) ^ piece->bytes[start + i];
        }
        start += COMPARED_AT_ONCE;
    } while (start < piece->length);
    uint64_t halves[2];
    memcpy(halves, differences, sizeof halves);
    return (halves[0] | halves[1]) == 0;
}

static bool has_next_indexes(const Piece *piece, const uint8_t *at, size_t next_index) {
    for (size_t i = 0; i < piece->put_count; i++) {
        if (piece->index_offsets[i] != 0 &&
            four_bytes(at + piece->index_offsets[i]) != next_index + i) {
            return false;
        }
    }
    return true;
}

static inline uint64_t read_number(const Piece *piece, const uint8_t *at, Hole hole) {
    return eight_bytes(at + piece->numbers[hole].offset) & piece->numbers[hole].mask;
}

/* The memo has room for the piece's puts. */
static inline bool read_piece(const Piece *piece, Cursor *cursor, EntryParts *parts) {
    const uint8_t *at = cursor->at;
    IndexVec *memo_entries = &cursor->memo->entries;
    if (!has_fixed_bytes(piece, at) ||
        (piece->has_indexes && !has_next_indexes(piece, at, memo_count(cursor->memo)))) {
        return false;
    }
    if (piece->has_numbers) {
        parts->address |= read_number(piece, at, HOLE_ADDRESS);
        parts->time_us |= (int64_t)read_number(piece, at, HOLE_TIME);
        parts->kind.size |= (int64_t)read_number(piece, at, HOLE_SIZE);
    }
    if (piece->put_count > 0) {
        memcpy(memo_entries->items + memo_entries->count, piece->memo_entries,
               sizeof piece->memo_entries);
        memo_entries->count += piece->put_count;
    }
    cursor->at += piece->length;
    return true;
}

static inline bool read_frames(Cursor *cursor, EntryParts *parts) {
    Value frames;
    bool is_read = *cursor->at == OP_EMPTY_LIST ? cursor_list(cursor, &frames)
                                                : cursor_reference(cursor, &frames);
    if (!is_read || !cursor_has_margin(cursor)) {
        return false;
    }
    if (cursor_memo_put(cursor)) { /* the C++ pickler does that once a list is full */
        memo_append(cursor->memo, frames);
    }
    return pack_frames(frames, &parts->kind.frames);
}

static inline bool pattern_read(const Pattern *pattern, Cursor *cursor, EntryParts *parts) {
    *parts = pattern->parts;
    return read_piece(&pattern->head, cursor, parts) &&
           (!pattern->has_frames ||
            (read_frames(cursor, parts) && read_piece(&pattern->tail, cursor, parts)));
}

/* Training repeats itself, so the pattern that came at this point last time is tried first. `index`
 * is the one that the entry will get. */
static inline bool read_entry(Patterns *patterns, Cursor *cursor, size_t index, EntryParts *parts) {
    Memo *memo = cursor->memo;
    uint64_t history = hash_mix(patterns->last, cursor->stack_runs->recent << 8);
    uint16_t *guess = &patterns->guesses[history >> (64 - PATTERN_GUESS_BITS)];
    size_t count = min_size(patterns->count, MOST_PATTERNS);
    const uint8_t *start = cursor->at;
    size_t own_entry = memo->entries.count;
    size_t tried = *guess;
    for (size_t left = count; left > 0; left--, tried++) {
        tried = tried < count ? tried : 0;
        const Pattern *pattern = &patterns->ring[tried];
        if (pattern_read(pattern, cursor, parts)) {
            if (pattern->is_memoised) {
                memo->entries.items[own_entry] =
                    memo_pack(memo, make_value(VALUE_ENTRIES, (int64_t)index));
            }
            *guess = patterns->last = (uint16_t)tried;
            return true;
        }
        cursor->at = start;
        memo->entries.count = own_entry;
    }
    return false;
}

/* Entries are added in a loop of their own, in which the waits for the tables overlap. */
uint32_t patterns_read(Patterns *patterns, Cursor *cursor, Entries *entries) {
    if (patterns->count == 0) {
        return 0;
    }
    Cursor next = *cursor;
    VEC_RESERVE(next.memo->arena, &next.memo->entries, READ_AT_ONCE * (2 * MOST_PUTS + 2));
    EntryParts parts[READ_AT_ONCE];
    size_t first = entries->packed.count;
    uint32_t count = 0;
    while (count < READ_AT_ONCE && cursor_has_margin(&next) && *next.at == OP_EMPTY_DICT &&
           read_entry(patterns, &next, first + count, &parts[count])) {
        count++;
    }
    entries_add(entries, parts, count);
    patterns->debt -= min_size(patterns->debt, count);
    cursor->at = next.at;
    return count;
}
