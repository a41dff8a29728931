/* Trace entries of one form are the same bytes, but for the gaps where their address, time, size,
 * frames and memo indexes go. A pattern has those bytes, so that reading an entry takes a few
 * comparisons, and no look at its keys. */
#ifndef SNAPVIZ_LOAD_PICKLE_PICKLE_PATTERNS_H
#define SNAPVIZ_LOAD_PICKLE_PICKLE_PATTERNS_H

#include "load/pickle/pickle_cursor.h"

enum { MOST_PATTERNS = 8, MOST_STEPS = 24, STEP_WORDS = 2 };

typedef enum {
    GAP_ADDRESS = HOLE_ADDRESS,
    GAP_TIME = HOLE_TIME,
    GAP_SIZE = HOLE_SIZE,
    GAP_FRAMES = HOLE_FRAMES,
    GAP_PUT_CONSTANT = NO_HOLE,
    GAP_PUT_FRAMES,
    GAP_NONE,
    GAP_END,
} Gap;

/* Fixed bytes, and the gap after them. */
typedef struct {
    uint64_t words[STEP_WORDS];
    uint64_t masks[STEP_WORDS];
    uint16_t length;
    uint16_t gap;
    uint32_t memo_entry; /* for GAP_PUT_CONSTANT */
} Step;

typedef struct {
    EntryParts parts; /* the form, and whatever has no gap */
    size_t step_count;
    Step steps[MOST_STEPS];
} Pattern;

/* To be emptied whenever a memo entry is overwritten. */
typedef struct {
    Pattern newest_first[MOST_PATTERNS];
    size_t count;
} Patterns;

/* Adds fixed bytes and a gap to a pattern. Returns false if it has no room for them. */
bool pattern_extend(Pattern *pattern, const uint8_t *bytes, size_t length, Gap gap,
                    uint32_t memo_entry);
void patterns_add(Patterns *patterns, const Pattern *pattern);
/* Reads an entry from its MARK to past its SETITEMS. Changes nothing if no pattern fits. */
bool patterns_read(const Patterns *patterns, Cursor *cursor, EntryParts *parts);

#endif
