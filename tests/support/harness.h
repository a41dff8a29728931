/* What every unit test needs: cmocka, an arena for each test, and seeded random numbers. */
#ifndef SNAPVIZ_TESTS_HARNESS_H
#define SNAPVIZ_TESTS_HARNESS_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#undef fail /* cmocka's; ours takes a status */

#include "support/memory_source.h"

/* A test receives its arena as `*state`. */
#define TEST(function) cmocka_unit_test_setup_teardown(function, make_arena, free_arena)

int make_arena(void **state);
int free_arena(void **state);

/* From 0 to `bound` - 1. */
uint64_t random_below(uint64_t *seed, uint64_t bound);

Bytes read_whole_file(Arena *arena, const char *path);

#endif
