#include "view/grouping.h"

#include "workload/layout.h"

const char *grouping_name(Grouping grouping) {
    static const char *const names[] = {"category", "module",     "site",   "stream",
                                        "pool",     "allocation", "segment"};
    return names[grouping];
}

Grouping default_grouping(const DeviceStudy *device) {
    bool has_no_sites = !device->study->snapshot->tells.sites;
    bool explains = categories_explain_most(&device->summary->categories);
    bool is_asked_for = device->summary->user_categories.count > 0;
    return explains || has_no_sites || is_asked_for ? GROUP_BY_CATEGORY : GROUP_BY_SITE;
}

bool grouping_is_recorded(const DeviceStudy *device, Grouping grouping) {
    Abilities tells = device->study->snapshot->tells;
    if (grouping == GROUP_BY_MODULE) {
        return device->summary->modules_known;
    }
    if (grouping == GROUP_BY_SITE || grouping == GROUP_BY_ALLOCATION) {
        return tells.sites;
    }
    return grouping == GROUP_BY_CATEGORY || tells.allocator;
}

static uint32_t route_key(GroupKeys *keys, Route route) {
    if (keys->grouping == GROUP_BY_STREAM) {
        return key_id(&keys->streams, (uint64_t)route.stream);
    }
    return pool_is_private(route.pool)
               ? FIRST_PRIVATE_POOL + intern(&keys->pools, &route.pool, sizeof route.pool)
               : POOL_LARGE;
}

static uint32_t segment_key(GroupKeys *keys, size_t index) {
    if (keys->grouping == GROUP_BY_SITE) {
        return holding_site(&keys->holdings, index);
    }
    const Segment *segment = &keys->holdings.device->run->placement.spans.items[index].segment;
    uint32_t key = route_key(keys, (Route){segment->stream, segment->pool});
    bool is_small = keys->grouping == GROUP_BY_POOL && key == POOL_LARGE && segment->small;
    return is_small ? POOL_SMALL : key;
}

static size_t count_keys(const GroupKeys *keys) {
    const Study *study = keys->holdings.device->study;
    switch (keys->grouping) {
    case GROUP_BY_CATEGORY:
        return CATEGORY_COUNT + study->user_categories.names.count;
    case GROUP_BY_MODULE:
        return study->attribution->modules.folds.count;
    case GROUP_BY_SITE:
        return study->attribution->sites.count;
    case GROUP_BY_STREAM:
        return keys->streams.keys.count;
    default:
        return FIRST_PRIVATE_POOL + interner_count(&keys->pools);
    }
}

GroupKeys *group_keys_new(Arena *arena, const Holdings *holdings, Grouping grouping) {
    const Workload *workload = &holdings->device->run->workload;
    GroupKeys *keys = NEW(arena, GroupKeys);
    *keys =
        (GroupKeys){*holdings, grouping, .streams = {.arena = arena}, .pools = {.arena = arena}};
    if (holdings->subject == SUBJECT_SEGMENTS) {
        bool is_of_blocks = grouping == GROUP_BY_CATEGORY || grouping == GROUP_BY_MODULE;
        keys->grouping = is_of_blocks ? GROUP_BY_SITE : grouping;
        keys->of_segment = NEW_ARRAY(arena, uint32_t, holdings->count);
        for (size_t i = 0; i < holdings->count; i++) {
            keys->of_segment[i] = segment_key(keys, i);
        }
    } else if (grouping == GROUP_BY_STREAM || grouping == GROUP_BY_POOL) {
        keys->of_route = NEW_ARRAY(arena, uint32_t, workload->routes.count);
        for (size_t i = 0; i < workload->routes.count; i++) {
            keys->of_route[i] = route_key(keys, workload->routes.items[i]);
        }
    }
    keys->count = count_keys(keys);
    return keys;
}

const char *group_key_name(Arena *arena, const GroupKeys *keys, uint32_t key) {
    const Study *study = keys->holdings.device->study;
    if (keys->grouping == GROUP_BY_CATEGORY) {
        return category_phrase(category_name_in(&study->user_categories, key));
    }
    if (keys->grouping == GROUP_BY_MODULE) {
        return fold_at(&study->attribution->modules, key)->brief;
    }
    if (keys->grouping == GROUP_BY_SITE) {
        return site_at(study->attribution, key).text;
    }
    if (keys->grouping == GROUP_BY_STREAM) {
        return stream_name(arena, (int64_t)keys->streams.keys.items[key]);
    }
    if (key < FIRST_PRIVATE_POOL) {
        return key == POOL_SMALL ? "small pool" : "large pool";
    }
    return private_pool_name(
        arena, *(const PoolId *)interned_bytes(&keys->pools, key - FIRST_PRIVATE_POOL));
}
