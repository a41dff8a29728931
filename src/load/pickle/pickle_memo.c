#include "load/pickle/pickle_memo.h"

enum { SHORTEST_FOLD = 8 };

Memo memo_new(Arena *arena, size_t unfolded_head) {
    return (Memo){arena, .unfolded_head = unfolded_head, .stretches = {.arena = arena}};
}

void memo_fold_from(Memo *memo, size_t index) {
    if (index < memo->unfolded_head || index < memo->unfolded_tail ||
        index + SHORTEST_FOLD > memo_count(memo) || memo_count(memo) > UINT32_MAX) {
        return;
    }
    size_t position = index - memo->folded_count;
    size_t count = memo->entries.count - position;
    uint32_t stretch =
        intern(&memo->stretches, memo->entries.items + position, count * sizeof(uint32_t));
    VEC_PUSH(memo->arena, &memo->folds, (MemoFold){(uint32_t)index, stretch, (uint32_t)position});
    memo->entries.count = position;
    memo->folded_count += count;
    memo->unfolded_tail = index + count;
}

/* Either points at a folded entry, or gives a position in `entries`. */
typedef struct {
    const uint32_t *folded;
    size_t position;
} Location;

static Location locate(const Memo *memo, size_t index) {
    if (index >= memo->unfolded_tail) {
        return (Location){NULL, index - memo->folded_count};
    }
    size_t low = 0;
    size_t high = memo->folds.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (memo->folds.items[middle].first <= index) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    if (low == 0) {
        return (Location){NULL, index};
    }
    const MemoFold *fold = &memo->folds.items[low - 1];
    const uint32_t *stretch = interned_bytes(&memo->stretches, fold->stretch);
    size_t length = interned_length(&memo->stretches, fold->stretch) / sizeof *stretch;
    size_t offset = index - fold->first;
    return offset < length ? (Location){stretch + offset, 0}
                           : (Location){NULL, fold->position + offset - length};
}

uint32_t memo_entry_among_folds(const Memo *memo, size_t index) {
    Location location = locate(memo, index);
    return location.folded ? *location.folded : memo->entries.items[location.position];
}

/* No pickler overwrites a finished entry, so this is done at most once, and nothing is folded
 * again. */
static void unfold(Memo *memo) {
    IndexVec entries = {0};
    for (size_t index = 0; index < memo_count(memo); index++) {
        VEC_PUSH(memo->arena, &entries, memo_entry(memo, index));
    }
    *memo = (Memo){memo->arena, entries, memo->boxed, .unfolded_head = SIZE_MAX};
}

void memo_set(Memo *memo, size_t index, Value value) {
    Location location = locate(memo, index);
    if (location.folded) {
        unfold(memo);
    }
    size_t position = location.folded ? index : location.position;
    while (position >= memo->entries.count) {
        VEC_PUSH(memo->arena, &memo->entries, MEMO_UNSET);
    }
    memo->entries.items[position] = memo_pack(memo, value);
}
