/* Sorts a device's allocations into a dozen named, coloured groups. Every view colours by these, so
 * the same thing has the same colour everywhere. */
#ifndef SNAPVIZ_VIEW_BANDS_H
#define SNAPVIZ_VIEW_BANDS_H

#include "view/grouping.h"

enum { SERIES_COLORS = 10 };

/* What a colour stands for; render/picture/palette.c says what it looks like. */
typedef enum {
    /* A Category is its own colour. */
    COLOR_FIRST_SERIES = CATEGORY_COUNT,
    COLOR_OTHER = COLOR_FIRST_SERIES + SERIES_COLORS,
    COLOR_MIXED,
    COLOR_PENDING,
    COLOR_ROUNDING,
    COLOR_FREE,
    COLOR_ADDED,
    COLOR_REMOVED,
    COLOR_COUNT,
} Color;

typedef struct {
    const char *name;
    Color color;
    uint32_t key;  /* the category or site; NO_INDEX for the remainder */
    int64_t bytes; /* at the moment in focus */
} Band;

typedef struct {
    Grouping grouping;
    VEC(Band) bands; /* from the bottom up */
    const GroupKeys *keys;
    uint8_t *of_key;
} Bands;

/* The grouping whose bands colour the one that is asked for. */
Grouping banded_grouping(const Holdings *holdings, Grouping grouping);
Bands bands_new(Arena *arena, const Holdings *holdings, Grouping grouping, Moment focus);
/* For each of the BAND_GROUPINGS, at little more than the cost of one. */
Bands *bands_of_each_grouping(Arena *arena, const Holdings *holdings, Moment focus);
Color category_color(size_t category);

static inline uint8_t band_of(const Bands *bands, size_t holding) {
    return bands->of_key[group_key(bands->keys, holding)];
}

static inline Color color_of_allocation(const Bands *bands, size_t allocation) {
    return bands->bands.items[band_of(bands, allocation)].color;
}

#endif
