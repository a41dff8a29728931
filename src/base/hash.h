/* Hashes for in-memory tables. No result may depend on their values. */
#ifndef SNAPVIZ_BASE_HASH_H
#define SNAPVIZ_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

static inline uint64_t hash_mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    return hash ^ (hash >> 32);
}

uint64_t hash_bytes(const void *bytes, size_t length);

#endif
