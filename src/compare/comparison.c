#include "compare/comparison.h"

#include "base/key_ids.h"
#include "base/text.h"
#include "base/units.h"
#include "findings/prose.h"

#include <stdlib.h>

/* The position of the first GPU, since the host comes first and has no say. */
static size_t first_gpu(const Study *study) {
    return study->devices.count > 1 && study->devices.items[0].summary->device == HOST_DEVICE;
}

DevicePair comparison_pair(const Study *before, const Study *after) {
    DevicePair worst = {study_worst_device(before), study_worst_device(after)};
    size_t count = before->devices.count - first_gpu(before);
    if (count == 0 || count != after->devices.count - first_gpu(after)) {
        return worst;
    }
    bool before_is_worse =
        worst.before->summary->ooms.count > 0 && worst.after->summary->ooms.count == 0;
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

static void measure_side(ComparedSide *side) {
    if (side->device) {
        side->at = run_measures(side->device->run, side->moment);
        side->peak = side->device->summary->peak;
        side->end = side->device->summary->end;
    }
}

/* Every site of the snapshot, by SiteId: those with nothing live now still help to align lines. */
static SiteCluesVec site_clues(Arena *arena, const ComparedSide *side) {
    SiteCluesVec clues = {0};
    if (!side->device) {
        return clues;
    }
    const Attribution *attribution = side->device->study->attribution;
    for (size_t i = 0; i < attribution->sites.count; i++) {
        const SiteInfo *info = &attribution->sites.items[i];
        VEC_PUSH(arena, &clues, (SiteClues){.site = info->site, .callee = info->callee});
    }
    const Run *run = side->device->run;
    for (size_t i = 0; i < request_count(run); i++) {
        const Request *request = request_at(run, i);
        SiteClues *site = &clues.items[site_of(attribution, request)];
        site->typical_size = max_i64(site->typical_size, request->size);
        site->bytes += is_allocated_at(request, side->moment) ? block_of(run, i).size : 0;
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

static const char *movement(Arena *arena, int64_t before, int64_t after) {
    if (before == after) {
        return arena_printf(arena, "is unchanged, at %s", size_text(after).text);
    }
    int64_t change = llabs(after - before);
    const char *share =
        before > 0 ? arena_printf(arena, " (%s)", percent_text(change, before).text) : "";
    return arena_printf(arena, "%s by %s%s, from %s to %s", after > before ? "grew" : "fell",
                        size_text(change).text, share, size_text(before).text,
                        size_text(after).text);
}

static void add_category_evidence(Arena *arena, Comparison *comparison) {
    int64_t noticeable = max_i64(comparison->after.at.bytes[MEASURE_ALLOCATED] / 200, 1);
    TextVec parts = {0};
    for (size_t i = 0; i < comparison->categories.count; i++) {
        const NamedChange *category = &comparison->categories.items[i];
        if (llabs(category->after - category->before) >= noticeable) {
            VEC_PUSH(arena, &parts,
                     arena_printf(arena, "%s %s", category_phrase(category->name),
                                  change_text(category->after - category->before).text));
        }
    }
    if (parts.count > 0) {
        ADD_EVIDENCE(arena, &comparison->finding, "By category: %s.", prose_list(arena, &parts));
    }
}

bool comparison_has_sites(const Comparison *comparison) {
    const SiteChangeVec *sites = &comparison->sites;
    return sites->count > 1 || (sites->count == 1 && sites->items[0].site.function);
}

const char *side_name(Arena *arena, const ComparedSide *side) {
    if (!side->device || side->device->study->snapshot->devices.count == 1) {
        return side->path;
    }
    return arena_printf(arena, "%s (%s)", side->path,
                        device_name(arena, side->device->summary->device));
}

static bool is_at_peak(const ComparedSide *side) {
    return !side->device || side->moment == side->device->peak_moment;
}

static void write_finding(Arena *arena, Comparison *comparison) {
    const ComparedSide *before = &comparison->before;
    const ComparedSide *after = &comparison->after;
    Statement *finding = &comparison->finding;
    const char *subject = "The allocated peak";
    if (!is_at_peak(before) || !is_at_peak(after)) {
        const ComparedSide *named = is_at_peak(after) ? before : after;
        subject = arena_printf(arena, "Memory allocated at %s",
                               moment_name(arena, named->device, named->moment));
    }
    finding->kind = FINDING_CHANGE;
    finding->text = arena_printf(
        arena, "%s %s.", subject,
        movement(arena, before->at.bytes[MEASURE_ALLOCATED], after->at.bytes[MEASURE_ALLOCATED]));
    bool has_sites = comparison_has_sites(comparison);
    for (int direction = 1; direction >= -1 && has_sites; direction -= 2) {
        const char *sites = top_changes_phrase(arena, &comparison->sites, direction);
        if (*sites) {
            ADD_EVIDENCE(arena, finding, "%s is held by %s.", direction > 0 ? "More" : "Less",
                         sites);
        }
    }
    add_category_evidence(arena, comparison);
    int64_t end_before = before->end.bytes[MEASURE_ALLOCATED];
    int64_t end_after = after->end.bytes[MEASURE_ALLOCATED];
    if (end_before != end_after && end_after != after->at.bytes[MEASURE_ALLOCATED]) {
        ADD_EVIDENCE(arena, finding, "What is still allocated at the end %s; --at end shows where.",
                     movement(arena, end_before, end_after));
    }
}

static void warn_of_growth(Arena *arena, Comparison *comparison, const char *what,
                           const Measures *before, const Measures *after) {
    int64_t old = before->bytes[MEASURE_ALLOCATED];
    int64_t now = after->bytes[MEASURE_ALLOCATED];
    if (now - old > old / 2 && comparison->warnings.count == 0) {
        VEC_PUSH(arena, &comparison->warnings,
                 arena_printf(arena, "%s grew by more than half (over 50%%), from %s to %s", what,
                              size_text(old).text, size_text(now).text));
    }
}

Comparison *comparison_new(Arena *arena, ComparedSide before, ComparedSide after) {
    Comparison *comparison = NEW(arena, Comparison);
    measure_side(&before);
    measure_side(&after);
    comparison->before = before;
    comparison->after = after;
    SiteCluesVec before_sites = site_clues(arena, &before);
    SiteCluesVec after_sites = site_clues(arena, &after);
    comparison->site_matches = sites_match(arena, &before_sites, &after_sites);
    comparison->sites = site_changes(arena, &before_sites, &after_sites, comparison->site_matches);
    compare_categories(arena, comparison);
    if (before.device && after.device) {
        compare_settings(arena, comparison);
        if (before.device->study->snapshot->tells.allocator &&
            after.device->study->snapshot->tells.allocator) {
            compare_segments(arena, comparison);
        }
    }
    write_finding(arena, comparison);
    warn_of_growth(arena, comparison, "the allocated peak", &before.peak, &after.peak);
    warn_of_growth(arena, comparison, "allocated memory", &before.at, &after.at);
    warn_of_growth(arena, comparison, "memory allocated at the end", &before.end, &after.end);
    return comparison;
}
