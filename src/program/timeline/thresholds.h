/* The numbers that the reading of a program rests on, each with its reason. */
#ifndef SNAPVIZ_PROGRAM_TIMELINE_THRESHOLDS_H
#define SNAPVIZ_PROGRAM_TIMELINE_THRESHOLDS_H

#include "base/numbers.h"

/* Logging and teardown make scalars and short vectors, which all come from the small pool. */
#define LEAST_BYTES_OF_WORK MIB

/* People set max_entries to round numbers. The less round count only where something else already
 * hints that entries were lost. */
enum { ROUND_ENTRY_COUNT = 1000, FAIRLY_ROUND_ENTRY_COUNT = 100, ROUND_BINARY_ENTRY_COUNT = 256 };

/* A line of every round can still miss the first and the last, which the recording may cut. */
static inline bool is_in_nearly_all(size_t count, size_t rounds) {
    return count * 4 >= rounds * 3;
}

#endif
