#include "cli/inputs/saved_study.h"

#include "base/text.h"
#include "compare/fleet.h"

static const char saved_format[] = "saved summary";

const Study *saved_study(Arena *arena, const InputSummary *summary, int device) {
    Snapshot *empty = snapshot_new(arena_new(arena));
    empty->format = saved_format;
    empty->settings = summary->settings;
    for (size_t i = 0; i < summary->devices.count; i++) {
        snapshot_device(empty, summary->devices.items[i].device);
    }
    StudyOptions options = DEFAULT_STUDY_OPTIONS;
    options.device = device;
    options.figures_only = true;
    Study *study = study_new(empty->arena, empty, summary->path, &options);
    study->summary.warnings = summary->warnings;
    for (size_t i = 0; i < study->summary.devices.count; i++) {
        DeviceSummary *figures = &study->summary.devices.items[i];
        *figures = *device_numbered(summary, figures->device);
        /* Modules are compared block by block, and there are no blocks. */
        figures->modules_known = false;
    }
    return study;
}

bool is_saved_study(const Study *study) {
    return study->snapshot->format == saved_format;
}

static ComparedSide side_at_peak(const Study *study, const DeviceStudy *device) {
    return (ComparedSide){&study->summary, device, device ? device->peak_moment : START};
}

/* The other measures have their peaks at other moments. */
static const DeviceSummary *take_peak(ComparedSide *side) {
    static const DeviceSummary nothing;
    if (!side->device) {
        return &nothing;
    }
    side->at = (Measures){{side->peak.bytes[MEASURE_ALLOCATED], UNKNOWN, UNKNOWN, UNKNOWN}};
    return side->device->summary;
}

static NamedChange *category_change(Arena *arena, Comparison *comparison, const char *name) {
    for (size_t i = 0; i < comparison->categories.count; i++) {
        if (text_equal(comparison->categories.items[i].name, name)) {
            return &comparison->categories.items[i];
        }
    }
    if (comparison->categories.count == MAX_CATEGORIES) {
        fail(STATUS_BAD_INPUT, "the summaries have more than %d categories", MAX_CATEGORIES);
    }
    VEC_PUSH(arena, &comparison->categories, (NamedChange){name});
    return &VEC_LAST(&comparison->categories);
}

const Comparison *saved_comparison(Arena *arena, const Study *before, const Study *after) {
    DevicePair pair = comparison_pair(before, after, (At){AT_PEAK});
    Comparison *comparison =
        comparison_new(arena, side_at_peak(before, pair.before), side_at_peak(after, pair.after));
    const DeviceSummary *old = take_peak(&comparison->before);
    const DeviceSummary *now = take_peak(&comparison->after);
    comparison->sites = site_changes_between(arena, &old->sites, &now->sites);
    for (size_t i = 0; i < old->categories.count; i++) {
        NamedBytes category = old->categories.items[i];
        category_change(arena, comparison, category.name)->before = category.bytes;
    }
    for (size_t i = 0; i < now->categories.count; i++) {
        NamedBytes category = now->categories.items[i];
        category_change(arena, comparison, category.name)->after = category.bytes;
    }
    return comparison;
}
