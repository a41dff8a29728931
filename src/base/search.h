/* Binary search in records that are sorted by a 32-bit key, such as a moment or an index. */
#ifndef SNAPVIZ_BASE_SEARCH_H
#define SNAPVIZ_BASE_SEARCH_H

#include <stddef.h>
#include <stdint.h>

/* How many keys are below `limit`. That is also the position of the first that is not. */
static inline size_t count_keys_below(const void *first_key, size_t stride, size_t count,
                                      int64_t limit) {
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (*(const int32_t *)((const char *)first_key + middle * stride) < limit) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

/* The same for a vector that is sorted by one member of its items. */
#define COUNT_BELOW(vec, member, limit)                                                            \
    ((vec)->count == 0                                                                             \
         ? 0                                                                                       \
         : count_keys_below(&(vec)->items->member, sizeof *(vec)->items, (vec)->count, (limit)))
#define COUNT_UP_TO(vec, member, last) COUNT_BELOW(vec, member, (int64_t)(last) + 1)

#endif
