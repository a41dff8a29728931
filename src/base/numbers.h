/* Small arithmetic helpers. Byte counts are signed, so a difference has the type of a total. */
#ifndef SNAPVIZ_BASE_NUMBERS_H
#define SNAPVIZ_BASE_NUMBERS_H

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

#define KIB ((int64_t)1 << 10)
#define MIB ((int64_t)1 << 20)
#define GIB ((int64_t)1 << 30)

/* A figure that the input cannot tell. */
#define UNKNOWN INT64_MIN
/* An index that refers to nothing. */
#define NO_INDEX UINT32_MAX

/* -1, 0 or 1, for comparison functions. */
#define ORDER(left, right) (((left) > (right)) - ((left) < (right)))

static inline int64_t min_i64(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t max_i64(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static inline int64_t clamp_i64(int64_t value, int64_t low, int64_t high) {
    return min_i64(max_i64(value, low), high);
}

static inline double min_double(double a, double b) {
    return a < b ? a : b;
}

static inline size_t min_size(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline int64_t round_up(int64_t value, int64_t step) {
    return (value + step - 1) / step * step;
}

/* The word must not be 0. */
static inline uint32_t highest_bit(uint64_t word) {
#ifdef __GNUC__
    return 63 - (uint32_t)__builtin_clzll(word);
#else
    uint32_t position = 0;
    while (word >>= 1) {
        position++;
    }
    return position;
#endif
}

/* Adds two byte counts. The bound leaves room for later sums and differences of checked totals. */
static inline int64_t add_checked(int64_t total, int64_t size) {
    if (size > INT64_MAX / 4 - total) {
        fail(STATUS_BAD_INPUT, "the sizes overflow: they add up to more than 2^61 bytes");
    }
    return total + size;
}

#endif
