/* Growable arrays whose memory belongs to an arena. A zeroed vector is empty.
 *
 * The macros evaluate `vec` more than once. Growing moves the items. */
#ifndef SNAPVIZ_BASE_VEC_H
#define SNAPVIZ_BASE_VEC_H

#include "base/arena.h"

#include <stddef.h>
#include <stdint.h>

#define VEC(Type)                                                                                  \
    struct {                                                                                       \
        Type *items;                                                                               \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
    }

typedef VEC(char) CharVec;
typedef VEC(uint32_t) IndexVec;
typedef VEC(int64_t) NumberVec;
typedef VEC(const char *) TextVec;

/* Makes room for `extra` more items. */
#define VEC_RESERVE(arena, vec, extra)                                                             \
    ((vec)->capacity - (vec)->count >= (size_t)(extra)                                             \
         ? (void)0                                                                                 \
         : (void)((vec)->items = vec_grow((arena), (vec)->items, &(vec)->capacity,                 \
                                          (vec)->count + (extra), sizeof *(vec)->items)))

#define VEC_PUSH(arena, vec, ...)                                                                  \
    (VEC_RESERVE(arena, vec, 1), (vec)->items[(vec)->count] = (__VA_ARGS__), (void)(vec)->count++)

#define VEC_LAST(vec) ((vec)->items[(vec)->count - 1])

#define VEC_SORT(vec, compare) sort_items((vec)->items, (vec)->count, sizeof *(vec)->items, compare)

NEVER_NULL void *vec_grow(Arena *arena, void *items, size_t *capacity, size_t needed,
                          size_t item_size);

/* qsort that accepts an empty array. Comparisons must break every tie, so that output repeats. */
void sort_items(void *items, size_t count, size_t item_size,
                int (*compare)(const void *left, const void *right));

void chars_append(Arena *arena, CharVec *chars, const void *bytes, size_t length);

#endif
