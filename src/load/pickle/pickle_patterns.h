/* Trace entries of one form are the same bytes, but for their frames and for the operands that hold
 * their address, time, size and memo indexes. A pattern has the bytes before the frames and after
 * them, with a mask over those operands. So reading an entry takes two comparisons, and no look at
 * its keys.
 */
#ifndef SNAPVIZ_LOAD_PICKLE_PICKLE_PATTERNS_H
#define SNAPVIZ_LOAD_PICKLE_PICKLE_PATTERNS_H

#include "load/pickle/pickle_cursor.h"

enum { MOST_PATTERNS = 32, PATTERN_GUESS_BITS = 14, LONGEST_PIECE = 128, MOST_PUTS = 8 };

/* An operand that may be any integer of its width, from 0 to below 2^53. */
typedef struct {
    uint64_t mask; /* 0 if the piece has no such operand */
    size_t offset;
} PatternNumber;

typedef struct {
    uint8_t bytes[LONGEST_PIECE]; /* zero where the mask is */
    uint8_t mask[LONGEST_PIECE];
    size_t length;
    size_t put_count;
    uint32_t memo_entries[MOST_PUTS];
    uint8_t index_offsets[MOST_PUTS]; /* 0 for MEMOIZE, which has no operand */
    bool has_indexes;
    bool has_numbers;
    PatternNumber numbers[HOLE_FRAMES]; /* by hole */
} Piece;

typedef struct {
    EntryParts parts; /* the form, and whatever has no hole; the rest is zero */
    bool is_memoised; /* by the first put */
    bool has_frames;
    Piece head; /* from the EMPTY_DICT on */
    Piece tail; /* up to past the SETITEMS; empty without frames */
} Pattern;

/* Set `count` to 0 whenever a memo entry is overwritten. */
typedef struct {
    size_t count; /* ever added; the newest replaces the oldest */
    Pattern ring[MOST_PATTERNS];
    size_t debt; /* what learning has cost, less what it has saved, in entries */
    size_t rest; /* how many more entries go by unlearnt */
    uint16_t last;
    uint16_t guesses[1 << PATTERN_GUESS_BITS];
} Patterns;

/* These add the next opcode, or any number of fixed ones. They return false if it does not fit. */
bool piece_add_fixed(Piece *piece, const uint8_t *bytes, size_t length);
bool piece_add_number(Piece *piece, const uint8_t *opcode, size_t length, Hole hole);
bool piece_add_put(Piece *piece, const uint8_t *opcode, uint32_t memo_entry);
/* Asked for each entry that no pattern fitted. Where forms keep changing, as with metadata that is
 * set for every operator, patterns cost more than they save, and are given a rest. */
bool patterns_want_more(Patterns *patterns);
void patterns_add(Patterns *patterns, const Pattern *pattern);

/* Reads some of the entries that follow each other and fit a pattern, and returns how many. */
uint32_t patterns_read(Patterns *patterns, Cursor *cursor, Entries *entries);

#endif
