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
/* This bounds the time spent on matching a new block with an old one of its size. */
enum { MOST_RETIRED_BLOCKS_TRIED = 64 };

#endif
