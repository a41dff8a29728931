/* Finds each input's own baseline. A doubtful pair is not made: what has no partner can be reported
 * as not checked, while a wrong partner gives a wrong answer. */
#ifndef SNAPVIZ_COMPARE_PAIRING_H
#define SNAPVIZ_COMPARE_PAIRING_H

#include "compare/fleet.h"

/* For each input, the index of the baseline's input that it is held against, or NO_INDEX. */
uint32_t *pair_inputs(Arena *arena, const Fleet *fleet, const Fleet *baseline);
/* The baseline's device of the same number, or its lone GPU for a lone GPU, or NULL. */
const DeviceSummary *pair_device(const InputSummary *input, const DeviceSummary *device,
                                 const InputSummary *baseline);

#endif
