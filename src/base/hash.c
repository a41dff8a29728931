#include "base/hash.h"

#include <string.h>

static uint64_t word_at(const unsigned char *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

uint64_t hash_bytes(const void *bytes, size_t length) {
    const unsigned char *at = bytes;
    uint64_t hash = length;
    if (length >= 32) {
        /* Four independent lanes keep the multiplier busy on long stacks. */
        uint64_t lanes[4] = {1, 2, 3, 4};
        for (; length >= 32; at += 32, length -= 32) {
            lanes[0] = hash_mix(lanes[0], word_at(at));
            lanes[1] = hash_mix(lanes[1], word_at(at + 8));
            lanes[2] = hash_mix(lanes[2], word_at(at + 16));
            lanes[3] = hash_mix(lanes[3], word_at(at + 24));
        }
        for (size_t lane = 0; lane < 4; lane++) {
            hash = hash_mix(hash, lanes[lane]);
        }
    }
    for (; length >= 8; at += 8, length -= 8) {
        hash = hash_mix(hash, word_at(at));
    }
    uint64_t tail = 0;
    for (size_t i = 0; i < length; i++) {
        tail = tail << 8 | at[i];
    }
    return hash_mix(hash_mix(hash, tail), 0);
}
