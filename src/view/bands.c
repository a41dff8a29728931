#include "view/bands.h"

#include "base/ranking.h"

#include <string.h>

typedef struct {
    int64_t at_focus;
    double area; /* bytes times moments */
    double bytes;
} KeyWeight;

Color category_color(size_t category) {
    if (category < CATEGORY_COUNT) {
        return (Color)category;
    }
    /* From the far end of the series, whose colours are least like those of the categories. */
    return (Color)(COLOR_OTHER - 1 - (category - CATEGORY_COUNT) % SERIES_COLORS);
}

/* Several sets of keys, each with a weight for every key. */
typedef struct {
    GroupKeys *keys[BAND_GROUPINGS];
    KeyWeight *weights[BAND_GROUPINGS];
    size_t count;
} Scales;

/* Holdings that have the same keys as their example, and are weighed as one. */
typedef struct {
    uint64_t traits;
    size_t example;
    KeyWeight weight;
} Lot;

static void weigh_lot(const Scales *scales, const Lot *lot) {
    for (size_t set = 0; set < scales->count && lot->weight.area > 0; set++) {
        KeyWeight *weight = &scales->weights[set][group_key(scales->keys[set], lot->example)];
        weight->at_focus += lot->weight.at_focus;
        weight->area += lot->weight.area;
        weight->bytes += lot->weight.bytes;
    }
}

static void weigh_keys(Arena *scratch, const Holdings *holdings, Moment focus,
                       const Scales *scales) {
    const DeviceStudy *device = holdings->device;
    bool are_requests = holdings->subject != SUBJECT_SEGMENTS;
    size_t stacks = interner_count(&device->study->snapshot->symbols.stacks);
    Lot *lots = NEW_ARRAY(scratch, Lot, stacks);
    for (size_t i = 0; i < holdings->count; i++) {
        Holding holding = holding_at(holdings, i);
        int64_t moments = window_overlap(device->window, holding.born, holding.freed);
        if (moments == 0) {
            continue;
        }
        /* Each segment is a lot of its own. */
        Lot *lot = &lots[are_requests ? request_at(device->run, i)->stack : 0];
        uint64_t traits = are_requests ? group_traits(device, i) : i;
        if (lot->traits != traits || lot->weight.area == 0) {
            weigh_lot(scales, lot);
            *lot = (Lot){traits, i};
        }
        lot->weight.at_focus += is_held_at(holding, focus) ? holding.size : 0;
        lot->weight.area += (double)holding.size * (double)moments;
        lot->weight.bytes += (double)holding.size;
    }
    for (size_t stack = 0; stack < stacks; stack++) {
        weigh_lot(scales, &lots[stack]);
    }
}

static void add_category_bands(Arena *arena, Bands *bands, const GroupKeys *keys,
                               const KeyWeight *weights) {
    /* The steadiest go at the bottom, where the others do not toss them about. Recorded categories
     * keep PyTorch's order instead, which its users know. */
    static const Category steadiest_first[CATEGORY_COUNT] = {
        CATEGORY_UNKNOWN,
        CATEGORY_WORKSPACE,
        CATEGORY_PARAMETER,
        CATEGORY_OPTIMIZER_STATE,
        CATEGORY_LEAK,
        CATEGORY_KV_CACHE,
        CATEGORY_INPUT,
        CATEGORY_GRADIENT,
        CATEGORY_AUTOCAST_COPY,
        CATEGORY_ACTIVATION,
        CATEGORY_AUTOGRAD_DETAIL,
        CATEGORY_TEMPORARY,
    };
    bool is_inferred = keys->holdings.device->summary->categories_inferred;
    for (uint32_t i = 0; i < keys->count; i++) {
        uint32_t key = is_inferred && i < CATEGORY_COUNT ? steadiest_first[i] : i;
        if (weights[key].area > 0) {
            VEC_PUSH(arena, &bands->bands,
                     (Band){group_key_name(arena, keys, key), category_color(key), key,
                            weights[key].at_focus});
        }
    }
}

static double mean_lifetime(const KeyWeight *weight) {
    return weight->area / weight->bytes;
}

/* The longest lived go at the bottom. */
static void insert_by_lifetime(Arena *arena, Bands *bands, Band band, const KeyWeight *weights) {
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
static void add_largest_bands(Arena *arena, Bands *bands, const GroupKeys *keys,
                              const KeyWeight *weights) {
    Window window = keys->holdings.device->window;
    Arena *scratch = arena_new(arena);
    int64_t *scores = NEW_ARRAY(scratch, int64_t, keys->count);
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
    IndexVec largest = rank_largest(scratch, scores, keys->count, SERIES_COLORS);
    Color next_color = COLOR_FIRST_SERIES;
    for (size_t rank = 0; rank < largest.count; rank++, left_out--) {
        uint32_t key = largest.items[rank];
        bool is_nameless = (keys->grouping == GROUP_BY_SITE && key == SITE_OLDER) ||
                           (keys->grouping == GROUP_BY_MODULE && key == NO_FOLD);
        Band band = {group_key_name(arena, keys, key),
                     is_nameless ? (Color)CATEGORY_UNKNOWN : next_color++, key,
                     weights[key].at_focus};
        insert_by_lifetime(arena, bands, band, weights);
        left_out_bytes -= band.bytes;
    }
    if (left_out > 0) {
        const char *name = arena_printf(arena, "%lld other %s%s", (long long)left_out,
                                        grouping_name(keys->grouping), left_out == 1 ? "" : "s");
        VEC_PUSH(arena, &bands->bands, (Band){name, COLOR_OTHER, NO_INDEX, left_out_bytes});
    }
    arena_free(scratch);
}

static Bands choose_bands(Arena *arena, const GroupKeys *keys, const KeyWeight *weights) {
    Bands bands = {.grouping = keys->grouping, .keys = keys};
    if (!grouping_is_recorded(keys->holdings.device, keys->grouping)) {
        Band all = {arena_printf(arena, "%s not recorded", grouping_name(keys->grouping)),
                    COLOR_OTHER, NO_INDEX, 0};
        for (size_t key = 0; key < keys->count; key++) {
            all.bytes += weights[key].at_focus;
        }
        VEC_PUSH(arena, &bands.bands, all);
    } else if (keys->grouping == GROUP_BY_CATEGORY) {
        add_category_bands(arena, &bands, keys, weights);
    } else {
        add_largest_bands(arena, &bands, keys, weights);
    }
    if (bands.bands.count == 0) {
        VEC_PUSH(arena, &bands.bands, (Band){"allocated", COLOR_OTHER, NO_INDEX, 0});
    }
    bands.of_key = NEW_ARRAY(arena, uint8_t, keys->count);
    memset(bands.of_key, (int)bands.bands.count - 1, keys->count);
    for (uint8_t band = 0; band < bands.bands.count && bands.bands.items[band].key != NO_INDEX;
         band++) {
        bands.of_key[bands.bands.items[band].key] = band;
    }
    return bands;
}

/* For `count` groupings in a row. */
static Bands *make_bands(Arena *arena, const Holdings *holdings, Moment focus, Grouping first,
                         size_t count) {
    Arena *scratch = arena_new(arena);
    Scales scales = {.count = count};
    for (size_t i = 0; i < count; i++) {
        scales.keys[i] = group_keys_new(arena, holdings, (Grouping)(first + i));
        scales.weights[i] = NEW_ARRAY(scratch, KeyWeight, scales.keys[i]->count);
    }
    weigh_keys(scratch, holdings, focus, &scales);
    Bands *bands = NEW_ARRAY(arena, Bands, count);
    for (size_t i = 0; i < count; i++) {
        bands[i] = choose_bands(arena, scales.keys[i], scales.weights[i]);
    }
    arena_free(scratch);
    return bands;
}

Grouping banded_grouping(const Holdings *holdings, Grouping grouping) {
    if (grouping < BAND_GROUPINGS) {
        return grouping;
    }
    return grouping == GROUP_BY_ALLOCATION ? GROUP_BY_SITE : default_grouping(holdings->device);
}

Bands bands_new(Arena *arena, const Holdings *holdings, Grouping grouping, Moment focus) {
    return *make_bands(arena, holdings, focus, banded_grouping(holdings, grouping), 1);
}

Bands *bands_of_each_grouping(Arena *arena, const Holdings *holdings, Moment focus) {
    return make_bands(arena, holdings, focus, 0, BAND_GROUPINGS);
}
