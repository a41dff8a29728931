/* The fuzzers' way through the simulator. Both return the promise that was broken, or NULL. */
#ifndef SNAPVIZ_TESTS_EXERCISE_WHAT_IF_H
#define SNAPVIZ_TESTS_EXERCISE_WHAT_IF_H

#include "findings/study.h"

/* Ranks the settings, and then asks the question that `choice` picks. With `draws`, also writes the
 * pages. */
const char *exercise_what_if(Arena *arena, const DeviceStudy *device, uint64_t choice, bool draws);

/* Parses any text as allocator settings and, if it is taken, runs a few requests under those. */
const char *exercise_settings(Arena *arena, const char *conf);

#endif
