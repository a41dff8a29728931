/* The ways to group holdings. Each gives a holding a small key: its category, module, site,
 * stream or pool. A key is worked out when it is needed, since a table of them would grow with the
 * trace. */
#ifndef SNAPVIZ_VIEW_GROUPING_H
#define SNAPVIZ_VIEW_GROUPING_H

#include "allocator/rules.h"
#include "findings/module_totals.h"
#include "view/holdings.h"

typedef enum {
    GROUP_BY_CATEGORY,
    GROUP_BY_MODULE, /* the key is a FoldId: the module's `part` */
    GROUP_BY_SITE,
    GROUP_BY_STREAM,
    GROUP_BY_POOL,
    BAND_GROUPINGS,
    GROUP_BY_ALLOCATION = BAND_GROUPINGS, /* banded by site */
    GROUP_BY_SEGMENT,                     /* for the flamegraph only */
    GROUP_BY_DEFAULT,
} Grouping;

const char *grouping_name(Grouping grouping);
/* Categories when they explain most of the peak or include the user's own, else sites. */
Grouping default_grouping(const DeviceStudy *device);
bool grouping_is_recorded(const DeviceStudy *device, Grouping grouping);

enum { POOL_LARGE, POOL_SMALL, FIRST_PRIVATE_POOL };

typedef struct {
    Holdings holdings;
    Grouping grouping;
    size_t count; /* every key is below it */
    KeyIds streams;
    Interner pools;
    uint32_t *of_route; /* POOL_LARGE stands for both default pools */
    uint32_t *of_segment;
} GroupKeys;

/* `grouping` is one of the BAND_GROUPINGS. Segments have no category or module, and get their site.
 */
GroupKeys *group_keys_new(Arena *arena, const Holdings *holdings, Grouping grouping);
const char *group_key_name(Arena *arena, const GroupKeys *keys, uint32_t key);

static inline uint32_t group_key(const GroupKeys *keys, size_t holding) {
    const DeviceStudy *device = keys->holdings.device;
    if (keys->holdings.subject == SUBJECT_SEGMENTS) {
        return keys->of_segment[holding];
    }
    if (keys->grouping == GROUP_BY_CATEGORY) {
        return device->categories[holding];
    }
    if (keys->grouping == GROUP_BY_MODULE) {
        return part_of_module(&device->study->attribution->modules,
                              request_module(device, holding));
    }
    const Request *request = request_at(device->run, holding);
    if (keys->grouping == GROUP_BY_SITE) {
        return site_of(device->study->attribution, request);
    }
    uint32_t key = keys->of_route[request->route];
    bool is_small = block_of(device->run, holding).size <= LARGEST_SMALL_BLOCK;
    return keys->grouping == GROUP_BY_POOL && key == POOL_LARGE && is_small ? POOL_SMALL : key;
}

/* All that group_key() reads of a request but its stack. Requests with one stack and the same
 * traits have the same keys, which spares a pass over millions of them from working each out. */
static inline uint64_t group_traits(const DeviceStudy *device, size_t index) {
    const Request *request = request_at(device->run, index);
    bool is_small = block_of(device->run, index).size <= LARGEST_SMALL_BLOCK;
    uint64_t flags = device->categories[index] * 4U + request->older * 2U + is_small;
    uint64_t part =
        part_of_module(&device->study->attribution->modules, request_module(device, index));
    /* The flags take 8 bits, which leaves the part 27: more than there is memory for. */
    return (part << 8 | flags) << ROUTE_BITS | request->route;
}

#endif
