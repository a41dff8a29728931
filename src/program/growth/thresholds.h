/* The numbers that the search for growth rests on, each with its reason. */
#ifndef SNAPVIZ_PROGRAM_GROWTH_THRESHOLDS_H
#define SNAPVIZ_PROGRAM_GROWTH_THRESHOLDS_H

#include "base/numbers.h"

/* A loss that is kept for a plot takes less each round, and would never fill a card. */
#define FEWEST_BYTES_OF_A_LEAK (4 * KIB)
/* Fewer rounds, or fewer collections that leave more behind, cannot tell growth from warm-up. */
enum { FEWEST_ROUNDS_OF_A_LEAK = 4, FEWEST_RISES = 3, FEWEST_RISING_FLOORS = 3 };
/* Batches of varying size rise three times in a row by chance, but hardly this often. */
enum { FEWEST_UNEVEN_RISES_IN_SIZE = 8 };
/* Growth that has paused is still a leak if it holds this much of the peak, and has lasted this
 * many times as long as the pause. A cache that has filled is quiet for longer. */
enum { PAUSED_LEAK_PERCENT = 5, GROWTH_TO_PAUSE_RATIO = 3 };
/* Adam with AMSGrad keeps this many tensors of a weight's size, and no optimizer keeps more. */
enum { MOST_STATES_OF_A_WEIGHT = 3 };
/* This bounds the time spent on matching a new block with an old one of its size. */
enum { MOST_RETIRED_BLOCKS_TRIED = 64 };

#endif
