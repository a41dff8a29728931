/* Remembers which id in the model each of a store's ids was given. One map serves snapshot after
 * snapshot, so forgetting costs only as much as was remembered. */
#ifndef SNAPVIZ_LOAD_SCHEMA_ID_MAP_H
#define SNAPVIZ_LOAD_SCHEMA_ID_MAP_H

#include "base/numbers.h"
#include "base/vec.h"

typedef struct {
    Arena *arena;
    uint32_t *ids; /* id + 1, or 0 when unknown */
    IndexVec known;
} IdMap;

static inline IdMap id_map_new(Arena *arena, size_t key_count) {
    return (IdMap){arena, NEW_ARRAY(arena, uint32_t, key_count), {0}};
}

/* NO_INDEX when unknown. */
static inline uint32_t id_map_get(const IdMap *map, uint32_t key) {
    return map->ids[key] - 1;
}

/* Returns `id`. */
static inline uint32_t id_map_set(IdMap *map, uint32_t key, uint32_t id) {
    map->ids[key] = id + 1;
    VEC_PUSH(map->arena, &map->known, key);
    return id;
}

static inline void id_map_forget(IdMap *map) {
    while (map->known.count > 0) {
        map->ids[map->known.items[--map->known.count]] = 0;
    }
}

#endif
