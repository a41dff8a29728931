/* What changed between two recordings of a device. */
#ifndef SNAPVIZ_COMPARE_COMPARISON_H
#define SNAPVIZ_COMPARE_COMPARISON_H

#include "compare/site_match.h"
#include "findings/study.h"
#include "model/coverage.h"

typedef enum {
    DETAIL_NO_STACKS,
    DETAIL_PYTHON,
    DETAIL_NATIVE, /* C++ frames too */
} StackDetail;

typedef struct {
    const InputSummary *input;
    const DeviceStudy *device; /* NULL for a snapshot with nothing in it */
    Moment moment;

    /* Filled in by comparison_new(). */
    Measures at;
    Measures peak;
    Measures end;
    Shortfall shortfall;
    const Oom *crash; /* NULL if it had none */
    StackDetail detail;
    int64_t leak_rate; /* bytes a round, over all sites; 0 if no leak shows in the peak */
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

typedef enum {
    SURGE_NONE,
    SURGE_OF_PEAK,
    SURGE_AT_MOMENT,
    SURGE_AT_END,
} SurgeKind;

/* The first allocated figure that grew by more than half. */
typedef struct {
    SurgeKind kind;
    int64_t before;
    int64_t after;
} Surge;

/* The GPUs that the comparison leaves out. */
typedef struct {
    int64_t count; /* on the side that has more */
    /* Of those that both sides have, one that crashed, or else the one whose peak moved most. These
     * are NULL if none did. */
    const DeviceSummary *before;
    const DeviceSummary *after;
} OtherDevices;

typedef struct {
    ComparedSide before;
    ComparedSide after;
    Matches matches; /* its sites are SiteIds */
    SiteChangeVec sites;
    VEC(NamedChange) categories;
    VEC(SettingChange) settings;
    VEC(SegmentChange) segments; /* the largest difference in bytes first */
    Surge surge;
    OtherDevices others;
} Comparison;

typedef struct {
    const DeviceStudy *before;
    const DeviceStudy *after;
} DevicePair;

/* With the same devices on both sides, the after side's worst, unless only the before side
 * crashed. Otherwise the worst of each. */
DevicePair comparison_pair(const Study *before, const Study *after, At at);

Comparison *comparison_new(Arena *arena, ComparedSide before, ComparedSide after);
/* False for two profiler timelines, say, which have only categories. */
bool comparison_has_sites(const Comparison *comparison);
/* Whether a peak depends on how long its run was recorded, and the sides differ in that. */
bool leak_skews_peaks(const Comparison *comparison);
/* Whether the sides differ in their StackDetail. */
bool details_differ(const Comparison *comparison);
/* False for a block that the other side, with less detail, could not have placed at any site. */
bool site_is_comparable(const Comparison *comparison, Site site);
/* Whether the difference of the peaks means anything: neither side crashed or lost its peak,
 * neither lacks what the other has, and no leak skews them. */
bool comparison_is_fair(const Comparison *comparison);
/* Whether the side's moment is its peak. */
bool side_is_at_peak(const ComparedSide *side);
/* The after side's name for a file of the before side. */
const char *comparison_new_name(const Comparison *comparison, const char *file);

#endif
