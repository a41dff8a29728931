#ifndef SNAPVIZ_TESTS_EXERCISE_H
#define SNAPVIZ_TESTS_EXERCISE_H

#include "support/memory_source.h"

/* Takes any bytes through loading, analysis and the text formats, and with `draws` through the
 * pages too. Returns the promise that was broken, or NULL. Being refused breaks none. */
const char *exercise(Bytes input, bool draws);

#endif
