#include "load/schema/byte_cache.h"

#include "load/limits.h"

/* What the tables spend on an entry, besides its bytes. */
enum { ENTRY_OVERHEAD = 64 };

void byte_cache_clear(ByteCache *cache) {
    arena_free(cache->keys.arena);
    *cache = (ByteCache){.parent = cache->parent};
}

uint32_t byte_cache_id(ByteCache *cache, const uint8_t *bytes, size_t length) {
    if (cache->keys.stored_size + cache->values.count * ENTRY_OVERHEAD > MAX_CACHE_SIZE) {
        byte_cache_clear(cache);
    }
    if (!cache->keys.arena) {
        cache->keys.arena = arena_new(cache->parent);
    }
    uint32_t id = intern(&cache->keys, bytes, length);
    if (id == cache->values.count) {
        VEC_PUSH(cache->keys.arena, &cache->values, make_value(VALUE_NONE, 0));
    }
    return id;
}
