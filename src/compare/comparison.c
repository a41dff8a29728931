#include "compare/comparison.h"

#include "base/key_ids.h"
#include "base/text.h"
#include "compare/fleet.h"

#include <stdlib.h>

/* The position of the first GPU, since the host comes first and has no say. */
static size_t first_gpu(const Study *study) {
    return study->devices.count > 1 && study->devices.items[0].summary->device == HOST_DEVICE;
}

DevicePair comparison_pair(const Study *before, const Study *after, At at) {
    DevicePair worst = {study_device_at(before, at), study_device_at(after, at)};
    size_t count = before->devices.count - first_gpu(before);
    if (count == 0 || count != after->devices.count - first_gpu(after)) {
        return worst;
    }
    bool before_is_worse =
        device_crash(worst.before->summary) && !device_crash(worst.after->summary);
    DevicePair chosen = worst;
    for (size_t i = 0; i < count; i++) {
        DevicePair pair = {&before->devices.items[first_gpu(before) + i],
                           &after->devices.items[first_gpu(after) + i]};
        if (pair.before->summary->device != pair.after->summary->device) {
            return worst;
        }
        if (before_is_worse ? pair.before == worst.before : pair.after == worst.after) {
            chosen = pair;
        }
    }
    return chosen;
}

static StackDetail detail_of(const DeviceStudy *device) {
    if (interner_count(&device->study->snapshot->symbols.stacks) <= 1) {
        return DETAIL_NO_STACKS;
    }
    return device->study->cues.has_native_frames ? DETAIL_NATIVE : DETAIL_PYTHON;
}

static int64_t leak_rate_of(const DeviceSummary *device) {
    enum { VISIBLE_FRACTION = 100 }; /* A leak that holds less of the peak cannot skew it. */
    double leaked = 0;
    for (size_t i = 0; i < device->leaks.count; i++) {
        const Growth *leak = &device->leaks.items[i];
        leaked += (double)leak->bytes_per_step * (double)leak->steps;
    }
    return leaked * VISIBLE_FRACTION >= (double)device_peak(device) ? total_rate(&device->leaks)
                                                                    : 0;
}

static void measure_side(ComparedSide *side) {
    if (side->device) {
        side->at = run_measures(side->device->run, side->moment);
        side->peak = side->device->summary->peak;
        side->end = side->device->summary->end;
        side->shortfall = side->device->summary->coverage.shortfall;
        side->crash = device_crash(side->device->summary);
        side->detail = detail_of(side->device);
        side->leak_rate = leak_rate_of(side->device->summary);
    }
}

bool details_differ(const Comparison *comparison) {
    return comparison->before.device && comparison->after.device &&
           comparison->before.detail != comparison->after.detail;
}

bool site_is_comparable(const Comparison *comparison, Site site) {
    bool both_have_stacks = comparison->before.detail != DETAIL_NO_STACKS &&
                            comparison->after.detail != DETAIL_NO_STACKS;
    return !details_differ(comparison) || (both_have_stacks && site.line != 0);
}

/* Every site of the snapshot, by SiteId: those with nothing live now still help to align lines. */
static SiteCluesVec site_clues(Arena *arena, const Comparison *comparison,
                               const ComparedSide *side) {
    SiteCluesVec clues = {0};
    if (!side->device) {
        return clues;
    }
    const Attribution *attribution = side->device->study->attribution;
    for (size_t i = 0; i < attribution->sites.count; i++) {
        VEC_PUSH(arena, &clues, (SiteClues){.site = site_at(attribution, (SiteId)i)});
    }
    /* A line may call several operators. That of its largest block is the same in another run. */
    StackId *largest = NEW_ARRAY(arena, StackId, clues.count);
    const Run *run = side->device->run;
    for (size_t i = 0; i < request_count(run); i++) {
        const Request *request = request_at(run, i);
        SiteId id = site_of(attribution, request);
        if (id != SITE_OLDER && !site_is_comparable(comparison, clues.items[id].site)) {
            id = SITE_NO_STACK;
        }
        SiteClues *site = &clues.items[id];
        if (request->size > site->typical_size) {
            site->typical_size = request->size;
            largest[id] = request->stack;
        }
        site->bytes += is_allocated_at(request, side->moment) ? block_of(run, i).size : 0;
    }
    for (size_t i = 0; i < clues.count; i++) {
        clues.items[i].callee = stack_callee(attribution, largest[i]);
    }
    return clues;
}

static NamedBytesVec side_categories(Arena *arena, const ComparedSide *side) {
    const DeviceStudy *device = side->device;
    if (!device) {
        return (NamedBytesVec){0};
    }
    return category_totals(arena, device->run, device->categories, &device->study->user_categories,
                           side->moment);
}

static void compare_categories(Arena *arena, Comparison *comparison) {
    NamedBytesVec before = side_categories(arena, &comparison->before);
    NamedBytesVec after = side_categories(arena, &comparison->after);
    for (size_t i = 0; i < before.count || i < after.count; i++) {
        NamedChange change = {
            .name = i < after.count ? after.items[i].name : before.items[i].name,
            .before = i < before.count ? before.items[i].bytes : 0,
            .after = i < after.count ? after.items[i].bytes : 0,
        };
        VEC_PUSH(arena, &comparison->categories, change);
    }
}

static const char *setting_value(const SettingVec *settings, const char *name) {
    for (size_t i = 0; i < settings->count; i++) {
        if (text_equal(settings->items[i].name, name)) {
            return settings->items[i].value;
        }
    }
    return NULL;
}

static void compare_settings(Arena *arena, Comparison *comparison) {
    const SettingVec *before = &comparison->before.device->study->snapshot->settings;
    const SettingVec *after = &comparison->after.device->study->snapshot->settings;
    for (size_t i = 0; i < before->count; i++) {
        const Setting *old = &before->items[i];
        const char *value = setting_value(after, old->name);
        if (!value || !text_equal(value, old->value)) {
            VEC_PUSH(arena, &comparison->settings, (SettingChange){old->name, old->value, value});
        }
    }
    for (size_t i = 0; i < after->count; i++) {
        const Setting *added = &after->items[i];
        if (!setting_value(before, added->name)) {
            VEC_PUSH(arena, &comparison->settings,
                     (SettingChange){added->name, NULL, added->value});
        }
    }
}

static void count_segments(Arena *arena, Comparison *comparison, KeyIds *kinds, bool is_after) {
    const ComparedSide *side = is_after ? &comparison->after : &comparison->before;
    const SpanVec *spans = &side->device->run->placement.spans;
    for (size_t i = 0; i < spans->count; i++) {
        const Span *span = &spans->items[i];
        if (!span_exists_at(span, side->moment)) {
            continue;
        }
        uint32_t id = key_id(kinds, (uint64_t)span->segment.size * 2 + span->segment.small);
        if (id == comparison->segments.count) {
            VEC_PUSH(arena, &comparison->segments,
                     (SegmentChange){span->segment.size, span->segment.small, 0, 0});
        }
        comparison->segments.items[id].count_before += !is_after;
        comparison->segments.items[id].count_after += is_after;
    }
}

static int segment_change_order(const void *left, const void *right) {
    const SegmentChange *a = left;
    const SegmentChange *b = right;
    int order = ORDER(llabs(b->count_after - b->count_before) * b->size,
                      llabs(a->count_after - a->count_before) * a->size);
    return order != 0 ? order : ORDER(b->size * 2 + b->small, a->size * 2 + a->small);
}

static void compare_segments(Arena *arena, Comparison *comparison) {
    KeyIds kinds = {.arena = arena};
    count_segments(arena, comparison, &kinds, false);
    count_segments(arena, comparison, &kinds, true);
    size_t kept = 0;
    for (size_t i = 0; i < comparison->segments.count; i++) {
        SegmentChange change = comparison->segments.items[i];
        if (change.count_after != change.count_before) {
            comparison->segments.items[kept++] = change;
        }
    }
    comparison->segments.count = kept;
    VEC_SORT(&comparison->segments, segment_change_order);
}

bool comparison_has_sites(const Comparison *comparison) {
    const SiteChangeVec *sites = &comparison->sites;
    return sites->count > 1 || (sites->count == 1 && sites->items[0].site.function);
}

bool leak_skews_peaks(const Comparison *comparison) {
    if (comparison->before.leak_rate == 0 && comparison->after.leak_rate == 0) {
        return false;
    }
    if (!comparison->before.device || !comparison->after.device) {
        return false;
    }
    const DeviceSummary *before = comparison->before.device->summary;
    const DeviceSummary *after = comparison->after.device->summary;
    bool is_as_long = before->steps == after->steps && before->history == HISTORY_WHOLE &&
                      after->history == HISTORY_WHOLE;
    /* A side with too few steps to show the leak may well have it. */
    return !is_as_long && (before->leaks.count > 0 || !before->leaks_known) &&
           (after->leaks.count > 0 || !after->leaks_known);
}

bool comparison_is_fair(const Comparison *comparison) {
    const ComparedSide *before = &comparison->before;
    const ComparedSide *after = &comparison->after;
    return before->shortfall == after->shortfall && after->shortfall != SHORTFALL_PEAK_LOST &&
           !before->crash && !after->crash && !before->device == !after->device &&
           !leak_skews_peaks(comparison);
}

bool side_is_at_peak(const ComparedSide *side) {
    return !side->device || side->moment == side->device->peak_moment;
}

const char *comparison_new_name(const Comparison *comparison, const char *file) {
    for (size_t i = 0; i < comparison->matches.renames.count; i++) {
        if (text_equal(file, comparison->matches.renames.items[i].before)) {
            return comparison->matches.renames.items[i].after;
        }
    }
    return file;
}

static Surge surge_of(SurgeKind kind, const Measures *before, const Measures *after) {
    int64_t old = before->bytes[MEASURE_ALLOCATED];
    int64_t now = after->bytes[MEASURE_ALLOCATED];
    return (Surge){now - old > old / 2 ? kind : SURGE_NONE, old, now};
}

static Surge find_surge(const ComparedSide *before, const ComparedSide *after) {
    Surge surges[] = {surge_of(SURGE_OF_PEAK, &before->peak, &after->peak),
                      surge_of(SURGE_AT_MOMENT, &before->at, &after->at),
                      surge_of(SURGE_AT_END, &before->end, &after->end)};
    /* Being far above a lower bound is no growth, and a crashed run has no end to speak of. */
    bool is_alike = before->shortfall == SHORTFALL_NONE || before->shortfall == after->shortfall;
    for (size_t i = 0; i < COUNT_OF(surges) && is_alike && !before->crash; i++) {
        if (surges[i].kind != SURGE_NONE && !(surges[i].kind == SURGE_AT_END && after->crash)) {
            return surges[i];
        }
    }
    return (Surge){SURGE_NONE};
}

static int64_t count_other_gpus(const ComparedSide *side) {
    const Study *study = side->device->study;
    return (int64_t)(study->devices.count - first_gpu(study)) - 1;
}

static int64_t remarkableness(const DeviceSummary *before, const DeviceSummary *after) {
    bool crashed = device_crash(before) || device_crash(after);
    return crashed ? INT64_MAX : llabs(device_peak(after) - device_peak(before));
}

static OtherDevices find_others(const ComparedSide *before, const ComparedSide *after) {
    OtherDevices others = {max_i64(count_other_gpus(before), count_other_gpus(after))};
    int64_t most = 0;
    for (size_t i = first_gpu(after->device->study); i < after->input->devices.count; i++) {
        const DeviceSummary *now = &after->input->devices.items[i];
        const DeviceSummary *old = device_numbered(before->input, now->device);
        bool is_compared = now == after->device->summary && old == before->device->summary;
        if (old && !is_compared && remarkableness(old, now) > most) {
            most = remarkableness(old, now);
            others.before = old;
            others.after = now;
        }
    }
    return others;
}

Comparison *comparison_new(Arena *arena, ComparedSide before, ComparedSide after) {
    Comparison *comparison = NEW(arena, Comparison);
    measure_side(&before);
    measure_side(&after);
    comparison->before = before;
    comparison->after = after;
    SiteCluesVec before_sites = site_clues(arena, comparison, &before);
    SiteCluesVec after_sites = site_clues(arena, comparison, &after);
    comparison->matches = sites_match(arena, &before_sites, &after_sites);
    comparison->sites = site_changes(arena, &before_sites, &after_sites, comparison->matches.sites);
    compare_categories(arena, comparison);
    if (before.device && after.device) {
        comparison->others = find_others(&before, &after);
        compare_settings(arena, comparison);
        if (before.device->study->snapshot->tells.allocator &&
            after.device->study->snapshot->tells.allocator) {
            compare_segments(arena, comparison);
        }
    }
    if (!leak_skews_peaks(comparison)) {
        comparison->surge = find_surge(&before, &after);
    }
    return comparison;
}
