#include "base/vec.h"

#include <stdlib.h>
#include <string.h>

void *vec_grow(Arena *arena, void *items, size_t *capacity, size_t needed, size_t item_size) {
    size_t grown = *capacity + *capacity / 2 + 8;
    if (grown < needed) {
        grown = needed;
    }
    items = arena_resize(arena, items, grown, item_size);
    *capacity = grown;
    return items;
}

void sort_items(void *items, size_t count, size_t item_size,
                int (*compare)(const void *left, const void *right)) {
    if (count > 1) {
        qsort(items, count, item_size, compare);
    }
}

void chars_append(Arena *arena, CharVec *chars, const void *bytes, size_t length) {
    if (length > 0) {
        VEC_RESERVE(arena, chars, length);
        memcpy(chars->items + chars->count, bytes, length);
        chars->count += length;
    }
}
