#include "load/pickle/pickle_patterns.h"

bool pattern_extend(Pattern *pattern, const uint8_t *bytes, size_t length, Gap gap,
                    uint32_t memo_entry) {
    do {
        if (pattern->step_count == MOST_STEPS) {
            return false;
        }
        Step *step = &pattern->steps[pattern->step_count++];
        size_t count = min_size(length, sizeof step->words);
        *step = (Step){.length = (uint16_t)count,
                       .gap = count == length ? gap : GAP_NONE,
                       .memo_entry = memo_entry};
        memcpy(step->words, bytes, count);
        memset(step->masks, 0xff, count);
        bytes += count;
        length -= count;
    } while (length > 0);
    return true;
}

void patterns_add(Patterns *patterns, const Pattern *pattern) {
    size_t kept = min_size(patterns->count, MOST_PATTERNS - 1);
    memmove(patterns->newest_first + 1, patterns->newest_first, kept * sizeof *pattern);
    patterns->newest_first[0] = *pattern;
    patterns->count = kept + 1;
}

static inline bool has_fixed_bytes(const Step *step, const uint8_t *at) {
    uint64_t words[STEP_WORDS];
    memcpy(words, at, sizeof words);
    return (words[0] & step->masks[0]) == step->words[0] &&
           (words[1] & step->masks[1]) == step->words[1];
}

static inline bool read_frames(Cursor *cursor, Value *frames, EntryParts *parts) {
    bool is_read = *cursor->at == OP_EMPTY_LIST ? cursor_list(cursor, frames)
                                                : cursor_reference(cursor, frames);
    return is_read && pack_frames(*frames, &parts->kind.frames);
}

static inline bool read_gap(const Step *step, Cursor *cursor, Value *frames, EntryParts *parts) {
    Memo *memo = cursor->memo;
    int64_t address = 0;
    switch (step->gap) {
    case GAP_ADDRESS:
        if (!cursor_integer(cursor, &address)) {
            return false;
        }
        parts->address = (uint64_t)address;
        return true;
    case GAP_TIME:
        return cursor_integer(cursor, &parts->time_us) && parts->time_us >= 0 &&
               parts->time_us <= MAX_TIME_US;
    case GAP_SIZE:
        return cursor_integer(cursor, &parts->kind.size);
    case GAP_FRAMES:
        return read_frames(cursor, frames, parts);
    case GAP_PUT_CONSTANT:
    case GAP_PUT_FRAMES:
        if (!cursor_memo_put(cursor)) {
            return false;
        }
        VEC_PUSH(memo->arena, &memo->entries,
                 step->gap == GAP_PUT_FRAMES ? memo_pack(memo, *frames) : step->memo_entry);
        return true;
    default:
        return true;
    }
}

static inline bool pattern_read(const Pattern *pattern, Cursor *cursor, EntryParts *parts) {
    Value frames = EMPTY_LIST;
    *parts = pattern->parts;
    for (const Step *step = pattern->steps;; step++) {
        if (!cursor_has_margin(cursor) || !has_fixed_bytes(step, cursor->at)) {
            return false;
        }
        cursor->at += step->length;
        if (step->gap == GAP_END) {
            return true;
        }
        if (!read_gap(step, cursor, &frames, parts)) {
            return false;
        }
    }
}

bool patterns_read(const Patterns *patterns, Cursor *cursor, EntryParts *parts) {
    size_t memo_size = cursor->memo->entries.count;
    for (size_t i = 0; i < patterns->count; i++) {
        const Pattern *pattern = &patterns->newest_first[i];
        if (has_fixed_bytes(pattern->steps, cursor->at)) {
            Cursor trial = *cursor;
            if (pattern_read(pattern, &trial, parts)) {
                cursor->at = trial.at;
                return true;
            }
            cursor->memo->entries.count = memo_size;
        }
    }
    return false;
}
