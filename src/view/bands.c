#include "view/bands.h"

#include "allocator/rules.h"
#include "base/key_ids.h"
#include "base/ranking.h"
#include "findings/prose.h"
#include "workload/layout.h"

#include <string.h>

enum { POOL_LARGE, POOL_SMALL, FIRST_PRIVATE_POOL };

/* Gives each holding a key: its category, site, stream or pool. */
typedef struct {
    Arena *arena;
    const Holdings *holdings;
    const DeviceStudy *device;
    Grouping grouping;
    size_t count;
    KeyIds streams;
    Interner pools;
    uint32_t *of_route;
} Keys;

typedef struct {
    int64_t at_focus;
    double area; /* bytes times moments */
    double bytes;
} Weight;

const char *grouping_name(Grouping grouping) {
    static const char *const names[] = {"category", "site",       "stream",
                                        "pool",     "allocation", "segment"};
    return names[grouping];
}

Grouping default_grouping(const DeviceStudy *device) {
    bool has_no_sites = !device->study->snapshot->tells.sites;
    bool explains = categories_explain_most(&device->summary->categories);
    bool is_asked_for = device->summary->user_categories.count > 0;
    return explains || has_no_sites || is_asked_for ? GROUP_BY_CATEGORY : GROUP_BY_SITE;
}

Color category_color(size_t category) {
    if (category < CATEGORY_COUNT) {
        return (Color)category;
    }
    /* From the far end of the series, whose colours are least like those of the categories. */
    return (Color)(COLOR_OTHER - 1 - (category - CATEGORY_COUNT) % SERIES_COLORS);
}

/* POOL_LARGE stands for both default pools. */
static uint32_t route_key(Keys *keys, Route route) {
    if (keys->grouping == GROUP_BY_STREAM) {
        return key_id(&keys->streams, (uint64_t)route.stream);
    }
    return pool_is_private(route.pool)
               ? FIRST_PRIVATE_POOL + intern(&keys->pools, &route.pool, sizeof route.pool)
               : POOL_LARGE;
}

static void prepare_keys(Keys *keys) {
    const Study *study = keys->device->study;
    const Run *run = keys->device->run;
    if (keys->grouping == GROUP_BY_CATEGORY || keys->grouping == GROUP_BY_SITE) {
        keys->count = keys->grouping == GROUP_BY_SITE
                          ? study->attribution->sites.count
                          : CATEGORY_COUNT + study->user_categories.names.count;
        return;
    }
    keys->of_route = NEW_ARRAY(keys->arena, uint32_t, run->workload.routes.count);
    for (size_t i = 0; i < run->workload.routes.count; i++) {
        keys->of_route[i] = route_key(keys, run->workload.routes.items[i]);
    }
    keys->count = FIRST_PRIVATE_POOL + run->workload.routes.count + run->placement.spans.count;
}

static uint32_t segment_key(Keys *keys, size_t index) {
    const Segment *segment = &keys->device->run->placement.spans.items[index].segment;
    uint32_t key = route_key(keys, (Route){segment->stream, segment->pool});
    return keys->grouping == GROUP_BY_POOL && key == POOL_LARGE && segment->small ? POOL_SMALL
                                                                                  : key;
}

static inline uint32_t key_of(Keys *keys, size_t index) {
    const Run *run = keys->device->run;
    if (keys->grouping == GROUP_BY_SITE) {
        return holding_site(keys->holdings, index);
    }
    if (keys->holdings->subject == SUBJECT_SEGMENTS) {
        return segment_key(keys, index);
    }
    if (keys->grouping == GROUP_BY_CATEGORY) {
        return keys->device->categories[index];
    }
    uint32_t key = keys->of_route[request_at(run, index)->route];
    bool is_small = block_of(run, index).size <= LARGEST_SMALL_BLOCK;
    return keys->grouping == GROUP_BY_POOL && key == POOL_LARGE && is_small ? POOL_SMALL : key;
}

static const char *key_name(Arena *arena, const Keys *keys, uint32_t key) {
    const Study *study = keys->device->study;
    if (keys->grouping == GROUP_BY_CATEGORY) {
        return category_phrase(category_name_in(&study->user_categories, key));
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

static Weight *weigh_keys(Keys *keys, Moment focus) {
    Weight *weights = NEW_ARRAY(keys->arena, Weight, keys->count);
    for (size_t i = 0; i < keys->holdings->count; i++) {
        Holding holding = holding_at(keys->holdings, i);
        int64_t moments = window_overlap(keys->device->window, holding.born, holding.freed);
        if (moments > 0) {
            Weight *weight = &weights[key_of(keys, i)];
            weight->at_focus += is_held_at(holding, focus) ? holding.size : 0;
            weight->area += (double)holding.size * (double)moments;
            weight->bytes += (double)holding.size;
        }
    }
    return weights;
}

static void add_category_bands(Arena *arena, Bands *bands, const Keys *keys,
                               const Weight *weights) {
    /* The steadiest go at the bottom, where the others do not toss them about. Recorded categories
     * keep PyTorch's order instead, which its users know. */
    static const Category steadiest_first[CATEGORY_COUNT] = {
        CATEGORY_UNKNOWN,  CATEGORY_PARAMETER,  CATEGORY_OPTIMIZER_STATE, CATEGORY_INPUT,
        CATEGORY_GRADIENT, CATEGORY_ACTIVATION, CATEGORY_AUTOGRAD_DETAIL, CATEGORY_TEMPORARY,
    };
    bool is_inferred = keys->device->summary->categories_inferred;
    for (uint32_t i = 0; i < keys->count; i++) {
        uint32_t key = is_inferred && i < CATEGORY_COUNT ? steadiest_first[i] : i;
        if (weights[key].area > 0) {
            VEC_PUSH(arena, &bands->bands,
                     (Band){key_name(arena, keys, key), category_color(key), key,
                            weights[key].at_focus});
        }
    }
}

static double mean_lifetime(const Weight *weight) {
    return weight->area / weight->bytes;
}

/* The longest lived go at the bottom. */
static void insert_by_lifetime(Arena *arena, Bands *bands, Band band, const Weight *weights) {
    VEC_PUSH(arena, &bands->bands, band);
    Band *items = bands->bands.items;
    for (size_t i = bands->bands.count - 1;
         i > 0 && mean_lifetime(&weights[items[i - 1].key]) < mean_lifetime(&weights[band.key]);
         i--) {
        items[i] = items[i - 1];
        items[i - 1] = band;
    }
}

/* A key earns a band by its bytes at the moment in focus and by its average over time. */
static void add_largest_bands(Arena *arena, Bands *bands, const Keys *keys, const Weight *weights) {
    Window window = keys->device->window;
    int64_t *scores = NEW_ARRAY(keys->arena, int64_t, keys->count);
    int64_t left_out = 0;
    int64_t left_out_bytes = 0;
    for (size_t key = 0; key < keys->count; key++) {
        if (weights[key].area > 0) {
            double average = weights[key].area / (window.last - window.first + 1);
            scores[key] = weights[key].at_focus + (int64_t)average + 1;
            left_out++;
            left_out_bytes += weights[key].at_focus;
        }
    }
    IndexVec largest = rank_largest(keys->arena, scores, keys->count, SERIES_COLORS);
    Color next_color = COLOR_FIRST_SERIES;
    for (size_t rank = 0; rank < largest.count; rank++, left_out--) {
        uint32_t key = largest.items[rank];
        bool is_older = keys->grouping == GROUP_BY_SITE && key == SITE_OLDER;
        Band band = {key_name(arena, keys, key), is_older ? (Color)CATEGORY_UNKNOWN : next_color++,
                     key, weights[key].at_focus};
        insert_by_lifetime(arena, bands, band, weights);
        left_out_bytes -= band.bytes;
    }
    if (left_out > 0) {
        const char *name = arena_printf(arena, "%lld other %s%s", (long long)left_out,
                                        grouping_name(keys->grouping), left_out == 1 ? "" : "s");
        VEC_PUSH(arena, &bands->bands, (Band){name, COLOR_OTHER, NO_INDEX, left_out_bytes});
    }
}

Bands bands_new(Arena *arena, const Holdings *holdings, Grouping grouping, Moment focus) {
    const DeviceStudy *device = holdings->device;
    if (grouping >= BAND_GROUPINGS) {
        grouping = grouping == GROUP_BY_ALLOCATION ? GROUP_BY_SITE : default_grouping(device);
    }
    if (grouping == GROUP_BY_CATEGORY && holdings->subject == SUBJECT_SEGMENTS) {
        grouping = GROUP_BY_SITE; /* a segment holds blocks of any category */
    }
    Arena *scratch = arena_new(arena);
    Keys keys = {scratch,
                 holdings,
                 device,
                 grouping,
                 .streams = {.arena = scratch},
                 .pools = {.arena = scratch}};
    prepare_keys(&keys);
    const Weight *weights = weigh_keys(&keys, focus);
    Bands bands = {.grouping = grouping};
    if (grouping == GROUP_BY_CATEGORY) {
        add_category_bands(arena, &bands, &keys, weights);
    } else {
        add_largest_bands(arena, &bands, &keys, weights);
    }
    if (bands.bands.count == 0) {
        VEC_PUSH(arena, &bands.bands, (Band){"allocated", COLOR_OTHER, NO_INDEX, 0});
    }

    uint8_t *of_key = NEW_ARRAY(scratch, uint8_t, keys.count);
    memset(of_key, (int)bands.bands.count - 1, keys.count);
    for (uint8_t band = 0; band < bands.bands.count && bands.bands.items[band].key != NO_INDEX;
         band++) {
        of_key[bands.bands.items[band].key] = band;
    }
    size_t count = holdings->count;
    bands.of_allocation = NEW_ARRAY(arena, uint8_t, count);
    for (size_t i = 0; i < count && bands.bands.count > 1; i++) {
        bands.of_allocation[i] = of_key[key_of(&keys, i)];
    }
    arena_free(scratch);
    return bands;
}
