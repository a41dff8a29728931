/* The numbers that the reading of a program rests on, each with its reason. */
#ifndef SNAPVIZ_PROGRAM_TIMELINE_THRESHOLDS_H
#define SNAPVIZ_PROGRAM_TIMELINE_THRESHOLDS_H

#include "base/numbers.h"

/* Logging and teardown make scalars and short vectors, which all come from the small pool. */
#define LEAST_BYTES_OF_WORK MIB

/* People set max_entries to round numbers. The less round count only where something else already
 * hints that entries were lost. */
enum { ROUND_ENTRY_COUNT = 1000, FAIRLY_ROUND_ENTRY_COUNT = 100, ROUND_BINARY_ENTRY_COUNT = 256 };

/* A pass has only a few lines of its own between the model and the backward pass. */
enum { MOST_LINES_OF_A_LOSS = 8, MOST_VISITS_OF_A_PASS = 16 };
/* A GAN has two optimizers, and an ensemble or an actor with its critics a handful. */
enum { MOST_OPTIMIZERS_IN_TURN = 8 };
/* Memory is level from the second micro-batch on, so that is where an OOM comes. A loop that gets
 * further may be one whose updates leave no trace. */
enum { MOST_UNSEEN_MICRO_BATCHES = 2 };
/* A trend shows in the last few calls, so earlier ones are not worth the time. */
enum { MOST_CALLS_COMPARED = 16 };
/* Weights are made, and layers first run, near the start of a program. */
enum { MOST_LOOPS_BEFORE_LAYERS = 32, MOST_REQUESTS_OF_SETUP = 20000 };
/* Fewer blocks of one size might be a weight, its gradient and its state. */
enum { FEWEST_LAYERS = 5, FEWEST_WEIGHTS_OF_A_LAYER = 2 };
/* With no stacks, a shorter or rarer run of sizes recurs by chance. */
enum { SIZES_IN_A_ROW = 3, FEWEST_ROUNDS = 3, FEWEST_REQUESTS_A_ROUND = 2 };
/* Sizes are tried in pairs, so these bound the time. A model shows all of its sizes early. */
enum { MOST_SIZES = 24, MOST_REQUESTS_OF_A_PASS = 20000 };

/* A line of every round can still miss the first and the last, which the recording may cut. */
static inline bool is_in_nearly_all(size_t count, size_t rounds) {
    return count * 4 >= rounds * 3;
}

#endif
