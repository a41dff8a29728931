#ifndef SNAPVIZ_TESTS_MODEL_DUMP_H
#define SNAPVIZ_TESTS_MODEL_DUMP_H

#include "support/memory_source.h"

/* Loads a snapshot, which must succeed, and gives the model as text with no ids in it. */
const char *dump_model(Arena *arena, Bytes input, LoadOptions options);

#endif
