/* Sorts a device's allocations into a dozen named, coloured groups. Every view colours by these, so
 * the same thing has the same colour everywhere. */
#ifndef SNAPVIZ_VIEW_BANDS_H
#define SNAPVIZ_VIEW_BANDS_H

#include "view/holdings.h"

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

typedef enum {
    GROUP_BY_CATEGORY,
    GROUP_BY_SITE,
    GROUP_BY_STREAM,
    GROUP_BY_POOL,
    BAND_GROUPINGS,
    GROUP_BY_ALLOCATION = BAND_GROUPINGS, /* banded by site */
    GROUP_BY_SEGMENT,                     /* for the flamegraph only */
    GROUP_BY_DEFAULT,
} Grouping;

typedef struct {
    const char *name;
    Color color;
    uint32_t key;  /* the category or site; NO_INDEX for the remainder */
    int64_t bytes; /* at the moment in focus */
} Band;

typedef struct {
    Grouping grouping;
    VEC(Band) bands;        /* from the bottom up */
    uint8_t *of_allocation; /* numbered like the holdings */
} Bands;

const char *grouping_name(Grouping grouping);
/* Categories when they explain most of the peak or include the user's own, else sites. */
Grouping default_grouping(const DeviceStudy *device);
Bands bands_new(Arena *arena, const Holdings *holdings, Grouping grouping, Moment focus);
Color category_color(size_t category);

static inline Color color_of_allocation(const Bands *bands, size_t allocation) {
    return bands->bands.items[bands->of_allocation[allocation]].color;
}

#endif
