/* The pickle memo. Python memoises every container and string, several for each event, so an entry
 * is packed into four bytes; the rare value that does not fit is kept on the side.
 *
 * A pickle that shares no frames memoises a hundred values for each event, and the same hundred for
 * every event with that stack. Such a stretch is folded into a reference to its first copy. */
#ifndef SNAPVIZ_LOAD_PICKLE_PICKLE_MEMO_H
#define SNAPVIZ_LOAD_PICKLE_PICKLE_MEMO_H

#include "base/interner.h"
#include "load/schema/value.h"

enum { MEMO_KIND_BITS = 5, MEMO_UNSET = 30, MEMO_BOXED = 31 };

typedef struct {
    uint32_t first;    /* the index of its first entry */
    uint32_t stretch;  /* an id */
    uint32_t position; /* in `entries`, of what follows it */
} MemoFold;

/* Start one with memo_new(). */
typedef struct {
    Arena *arena;
    IndexVec entries; /* all that are not folded */
    ValueVec boxed;

    size_t unfolded_head; /* no entry below this index is folded */
    size_t unfolded_tail; /* nor any from this one on */
    size_t folded_count;
    VEC(MemoFold) folds;
    Interner stretches;
} Memo;

/* The first `unfolded_head` entries, which are the most read, stay quick to find. */
Memo memo_new(Arena *arena, size_t unfolded_head);
void memo_set(Memo *memo, size_t index, Value value);
/* Folds the entries from `index` to the last, if that is worth it. */
void memo_fold_from(Memo *memo, size_t index);
uint32_t memo_entry_among_folds(const Memo *memo, size_t index);

static inline size_t memo_count(const Memo *memo) {
    return memo->entries.count + memo->folded_count;
}

static inline uint32_t memo_entry(const Memo *memo, uint64_t index) {
    if (index >= memo->unfolded_tail) {
        index -= memo->folded_count;
        return index < memo->entries.count ? memo->entries.items[index] : MEMO_UNSET;
    }
    return index < memo->unfolded_head ? memo->entries.items[index]
                                       : memo_entry_among_folds(memo, index);
}

/* The kind is MEMO_UNSET if nothing was stored at `index`. */
static inline Value memo_get(const Memo *memo, uint64_t index) {
    uint32_t entry = memo_entry(memo, index);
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

static inline void memo_append(Memo *memo, Value value) {
    VEC_PUSH(memo->arena, &memo->entries, memo_pack(memo, value));
}

#endif
