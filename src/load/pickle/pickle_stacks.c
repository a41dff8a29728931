#include "load/pickle/pickle_stacks.h"

#include "base/hash.h"
#include "load/pickle/pickle_opcodes.h"

enum { BITS_PER_RECENT_RUN = 11 };

static size_t reference_length(uint8_t opcode) {
    return opcode == OP_BINGET ? 2 : opcode == OP_LONG_BINGET ? 5 : 0;
}

/* The length of the run at `bytes`, with its APPENDS, or 0 if no complete list is there. */
static size_t measure_run(const uint8_t *bytes, size_t available) {
    size_t length = 0;
    for (int count = 0; count < PICKLE_BATCH && length < available; count++) {
        size_t step = reference_length(bytes[length]);
        if (step == 0) {
            return count > 0 && bytes[length] == OP_APPENDS ? length + 1 : 0;
        }
        length += step;
    }
    return 0;
}

/* VALUE_NONE if the run refers to anything but dicts. */
static Value resolve_run(const uint8_t *run, const Memo *memo, Store *store) {
    uint32_t frames[PICKLE_BATCH];
    size_t depth = 0;
    for (size_t step; (step = reference_length(*run)) != 0; run += step) {
        Value item = memo_get(memo, little_endian(run + 1, step - 1));
        if (item.kind != VALUE_DICT) {
            return make_value(VALUE_NONE, 0);
        }
        frames[depth++] = (uint32_t)item.bits;
    }
    return store_dicts(store, frames, depth);
}

static bool run_matches(const ByteCache *runs, uint32_t id, const uint8_t *bytes,
                        size_t available) {
    if (id >= runs->values.count) {
        return false;
    }
    size_t length = interned_length(&runs->keys, id);
    return length <= available && memcmp(interned_bytes(&runs->keys, id), bytes, length) == 0;
}

size_t stack_runs_find(StackRuns *cache, const uint8_t *bytes, size_t available, Value *stack) {
    ByteCache *runs = &cache->runs;
    uint32_t *guess = &cache->guesses[hash_mix(0, cache->recent) >> (64 - GUESS_BITS)];
    if (!run_matches(runs, *guess, bytes, available)) {
        size_t length = measure_run(bytes, available);
        if (length == 0) {
            return 0;
        }
        *guess = byte_cache_id(runs, bytes, length);
    }
    Value *known = &runs->values.items[*guess];
    if (known->kind != VALUE_DICTS) {
        *known = resolve_run(bytes, cache->memo, cache->store);
        if (known->kind != VALUE_DICTS) {
            return 0;
        }
    }
    cache->recent = cache->recent << BITS_PER_RECENT_RUN ^ *guess;
    *stack = *known;
    return interned_length(&runs->keys, *guess);
}
