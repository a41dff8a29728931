/* Lets a saved summary be a side of a comparison. */
#ifndef SNAPVIZ_CLI_INPUTS_SAVED_STUDY_H
#define SNAPVIZ_CLI_INPUTS_SAVED_STUDY_H

#include "compare/comparison.h"

/* A study with the summary's figures and no events. `device` may be ANY_DEVICE. */
const Study *saved_study(Arena *arena, const InputSummary *summary, int device);
bool is_saved_study(const Study *study);
/* Compares two saved studies at their peaks, by the sites and categories that they keep. */
const Comparison *saved_comparison(Arena *arena, const Study *before, const Study *after);

#endif
