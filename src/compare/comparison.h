/* What changed between two recordings of a device. */
#ifndef SNAPVIZ_COMPARE_COMPARISON_H
#define SNAPVIZ_COMPARE_COMPARISON_H

#include "compare/site_match.h"
#include "findings/study.h"

typedef struct {
    const char *path;
    const DeviceStudy *device; /* NULL for a snapshot with nothing in it */
    Moment moment;

    /* Filled in by comparison_new(). */
    Measures at;
    Measures peak;
    Measures end;
} ComparedSide;

typedef struct {
    const char *name;
    int64_t before;
    int64_t after;
} NamedChange;

typedef struct {
    const char *name;
    const char *before; /* NULL when absent */
    const char *after;
} SettingChange;

/* Segments are told apart by pool and size, since addresses differ from run to run. */
typedef struct {
    int64_t size;
    bool small;
    int64_t count_before;
    int64_t count_after;
} SegmentChange;

typedef struct {
    ComparedSide before;
    ComparedSide after;
    const uint32_t *site_matches; /* by the before side's SiteId: the after side's, or NO_INDEX */
    SiteChangeVec sites;
    VEC(NamedChange) categories;
    VEC(SettingChange) settings;
    VEC(SegmentChange) segments; /* the largest difference in bytes first */
    TextVec warnings;
    Statement finding;
} Comparison;

typedef struct {
    const DeviceStudy *before;
    const DeviceStudy *after;
} DevicePair;

/* With the same devices on both sides, the after side's worst, unless only the before side
 * ran out of memory. Otherwise the worst of each. */
DevicePair comparison_pair(const Study *before, const Study *after);

Comparison *comparison_new(Arena *arena, ComparedSide before, ComparedSide after);
/* False for two profiler timelines, say, which have only categories. */
bool comparison_has_sites(const Comparison *comparison);
/* The path, and the device if the file has a choice of them. */
const char *side_name(Arena *arena, const ComparedSide *side);

#endif
