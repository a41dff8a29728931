/* The pickle memo. Python memoises every container and string, several for each event, so an entry
 * is packed into four bytes; the rare value that does not fit is kept on the side. */
#ifndef SNAPVIZ_LOAD_PICKLE_PICKLE_MEMO_H
#define SNAPVIZ_LOAD_PICKLE_PICKLE_MEMO_H

#include "load/schema/value.h"

enum { MEMO_KIND_BITS = 5, MEMO_UNSET = 30, MEMO_BOXED = 31 };

typedef struct {
    Arena *arena;
    IndexVec entries;
    ValueVec boxed;
} Memo;

/* The kind is MEMO_UNSET if nothing was stored at `index`. */
static inline Value memo_get(const Memo *memo, uint64_t index) {
    uint32_t entry = index < memo->entries.count ? memo->entries.items[index] : MEMO_UNSET;
    uint32_t kind = entry % (1U << MEMO_KIND_BITS);
    uint32_t bits = entry >> MEMO_KIND_BITS;
    return kind == MEMO_BOXED ? memo->boxed.items[bits] : (Value){kind, 1, bits};
}

static inline uint32_t memo_pack(Memo *memo, Value value) {
    if ((uint64_t)value.bits >> (32 - MEMO_KIND_BITS) == 0) {
        return (uint32_t)value.bits << MEMO_KIND_BITS | value.kind;
    }
    VEC_PUSH(memo->arena, &memo->boxed, value);
    return (uint32_t)(memo->boxed.count - 1) << MEMO_KIND_BITS | MEMO_BOXED;
}

static inline void memo_set(Memo *memo, size_t index, Value value) {
    while (index >= memo->entries.count) {
        VEC_PUSH(memo->arena, &memo->entries, MEMO_UNSET);
    }
    memo->entries.items[index] = memo_pack(memo, value);
}

#endif
