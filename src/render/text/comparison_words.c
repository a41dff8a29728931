#include "render/text/comparison_words.h"

#include "base/ranking.h"
#include "base/text.h"
#include "base/units.h"
#include "compare/fleet.h"
#include "render/text/compare_phrases.h"
#include "render/text/comparison_leaks.h"
#include "render/text/prose.h"

#include <stdlib.h>

enum { MOST_RENAMES = 3 };

typedef struct {
    Arena *arena;
    const Comparison *comparison;
    const ComparedSide *before;
    const ComparedSide *after;
    Statement statement;
} Wording;

const char *side_name(Arena *arena, const ComparedSide *side) {
    if (!side->device || side->device->study->snapshot->devices.count == 1) {
        return side->input->path;
    }
    return arena_printf(arena, "%s (%s)", side->input->path,
                        device_name(arena, side->device->summary->device));
}

static int64_t allocated(const Measures *measures) {
    return measures->bytes[MEASURE_ALLOCATED];
}

static const char *run_name(const Wording *wording, const ComparedSide *side) {
    return side == wording->before ? "run before" : "run after";
}

static const ComparedSide *other_side(const Wording *wording, const ComparedSide *side) {
    return side == wording->before ? wording->after : wording->before;
}

static bool is_at_peaks(const Wording *wording) {
    return side_is_at_peak(wording->before) && side_is_at_peak(wording->after);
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

/* " in events 100 to 300", or "" when both sides are whole. */
static const char *window_clause(Arena *arena, const Comparison *comparison) {
    const DeviceStudy *devices[] = {comparison->before.device, comparison->after.device};
    if (!devices[0] || !devices[1] ||
        !(is_window(devices[0]->summary) || is_window(devices[1]->summary))) {
        return "";
    }
    const char *before = window_phrase(arena, devices[0]->summary);
    const char *after = window_phrase(arena, devices[1]->summary);
    return text_equal(before, after)
               ? arena_printf(arena, " in %s", after)
               : arena_printf(arena, " in %s before and %s after", before, after);
}

static const char *movement_sentence(const Wording *wording) {
    Arena *arena = wording->arena;
    const ComparedSide *named = side_is_at_peak(wording->after) ? wording->before : wording->after;
    const char *subject =
        arena_printf(arena, "The allocated peak%s", window_clause(arena, wording->comparison));
    if (!is_at_peaks(wording)) {
        subject = arena_printf(arena, "Memory allocated at %s",
                               moment_name(arena, named->device, named->moment));
    } else if (named->shortfall == SHORTFALL_NO_HISTORY) {
        subject = "Memory allocated at the time of the snapshot";
    }
    return arena_printf(
        arena, "%s %s.", subject,
        movement(arena, allocated(&wording->before->at), allocated(&wording->after->at)));
}

/* "peaked at 2 GiB", with what may be missing from that. */
static const char *peak_phrase(Arena *arena, const ComparedSide *side) {
    ShortText peak = size_text(allocated(&side->peak));
    if (!side->device) {
        return "recorded no memory";
    }
    if (side->shortfall != SHORTFALL_NONE) {
        return arena_printf(arena, "%s, so its peak of %s is only a lower bound",
                            shortfall_phrase(side->shortfall), peak.text);
    }
    const DeviceSummary *summary = side->device->summary;
    return is_window(summary)
               ? arena_printf(arena, "peaked at %s in %s", peak.text, window_phrase(arena, summary))
               : arena_printf(arena, "peaked at %s", peak.text);
}

static const char *crash_sentence(const Wording *wording) {
    Arena *arena = wording->arena;
    const ComparedSide *crashed = wording->after->crash ? wording->after : wording->before;
    const ComparedSide *other = other_side(wording, crashed);
    if (other->crash) {
        return arena_printf(arena,
                            "Both runs ran out of memory, so their peaks, %s before and %s after, "
                            "are only lower bounds.",
                            size_text(allocated(&other->peak)).text,
                            size_text(allocated(&crashed->peak)).text);
    }
    return arena_printf(arena,
                        "The %s ran out of memory, so its peak of %s is only a lower bound. The "
                        "%s %s.",
                        run_name(wording, crashed), size_text(allocated(&crashed->peak)).text,
                        run_name(wording, other), peak_phrase(arena, other));
}

static const char *headline(const Wording *wording) {
    Arena *arena = wording->arena;
    if (wording->before->crash || wording->after->crash) {
        return crash_sentence(wording);
    }
    if (leak_skews_peaks(wording->comparison)) {
        return arena_printf(arena,
                            "%s The peaks, %s before and %s after, depend on how long each ran, so "
                            "they cannot be compared.",
                            leaks_sentence(wording->arena, wording->comparison),
                            size_text(allocated(&wording->before->peak)).text,
                            size_text(allocated(&wording->after->peak)).text);
    }
    if (comparison_is_fair(wording->comparison) || !is_at_peaks(wording)) {
        return movement_sentence(wording);
    }
    return arena_printf(arena, "The peaks cannot be compared. The run before %s. The run after %s.",
                        peak_phrase(arena, wording->before), peak_phrase(arena, wording->after));
}

static void add_ooms(Wording *wording, const ComparedSide *side) {
    Arena *arena = wording->arena;
    OomVec ooms = side->device ? ooms_that_count(arena, side->device->summary) : (OomVec){0};
    if (ooms.count == 0) {
        return;
    }
    const Oom *oom = side->crash ? side->crash : &VEC_LAST(&ooms);
    const char *fate = side->crash ? "failed" : "survived an OOM";
    if (!side->crash && ooms.count > 1) {
        fate =
            arena_printf(arena, "survived %s, the last", counted((int64_t)ooms.count, "OOM").text);
    }
    ADD_EVIDENCE(arena, &wording->statement, "The %s %s at event %s, where %s.",
                 run_name(wording, side), fate, count_text(oom->event).text,
                 request_phrase(arena, oom));
    statement_name_site(arena, &wording->statement, oom->site);
}

/* A peak that is only a lower bound may be low just because the rest was never recorded. */
static bool can_explain(const Wording *wording, int direction) {
    const ComparedSide *lower = direction > 0 ? wording->before : wording->after;
    const ComparedSide *higher = other_side(wording, lower);
    if (leak_skews_peaks(wording->comparison)) {
        return false;
    }
    if (!is_at_peaks(wording) || comparison_is_fair(wording->comparison)) {
        return true;
    }
    return lower->device && lower->shortfall == SHORTFALL_NONE &&
           allocated(&higher->at) > allocated(&lower->at);
}

static void add_sites(Wording *wording, int direction, const char *opening) {
    Arena *arena = wording->arena;
    SiteTotalVec changes = leading_changes(arena, &wording->comparison->sites, direction);
    if (changes.count > 0 && comparison_has_sites(wording->comparison)) {
        ADD_EVIDENCE(arena, &wording->statement, "%s is held by %s.", opening,
                     changes_phrase(arena, &changes));
        statement_name_sites(arena, &wording->statement, &changes);
    }
}

/* Adds the categories that moved noticeably in one direction, the largest change first. */
static void list_categories(const Wording *wording, int direction, TextVec *parts) {
    const Comparison *comparison = wording->comparison;
    int64_t noticeable = max_i64(allocated(&wording->after->at) / 200, 1);
    int64_t changes[MAX_CATEGORIES] = {0};
    for (size_t i = 0; i < comparison->categories.count; i++) {
        const NamedChange *category = &comparison->categories.items[i];
        int64_t change = (category->after - category->before) * direction;
        changes[i] = change >= noticeable ? change : 0;
    }
    IndexVec largest = rank_largest(wording->arena, changes, MAX_CATEGORIES, MAX_CATEGORIES);
    for (size_t i = 0; i < largest.count; i++) {
        uint32_t index = largest.items[i];
        VEC_PUSH(wording->arena, parts,
                 arena_printf(wording->arena, "%s %s",
                              category_phrase(comparison->categories.items[index].name),
                              change_text(changes[index] * direction).text));
    }
}

/* A fall is explained by what shrank, and a rise by what grew. */
static void add_explanation(Wording *wording) {
    int direction = allocated(&wording->after->at) < allocated(&wording->before->at) ? -1 : 1;
    if (!can_explain(wording, direction)) {
        return;
    }
    TextVec categories = {0};
    add_sites(wording, direction, direction > 0 ? "More" : "Less");
    list_categories(wording, direction, &categories);
    if (can_explain(wording, -direction)) {
        add_sites(wording, -direction, direction > 0 ? "Against that, less" : "Against that, more");
        list_categories(wording, -direction, &categories);
    }
    if (categories.count > 0) {
        ADD_EVIDENCE(wording->arena, &wording->statement, "By category: %s.",
                     prose_list(wording->arena, &categories));
    }
}

static void add_end(Wording *wording) {
    int64_t before = allocated(&wording->before->end);
    int64_t after = allocated(&wording->after->end);
    bool is_said =
        before == allocated(&wording->before->at) && after == allocated(&wording->after->at);
    if (before != after && !is_said && !leak_skews_peaks(wording->comparison) &&
        !wording->before->crash && !wording->after->crash) {
        bool is_whole = !*window_clause(wording->arena, wording->comparison);
        ADD_EVIDENCE(wording->arena, &wording->statement,
                     "What is still allocated at the end%s %s; --at end shows where.",
                     is_whole ? "" : " of those events", movement(wording->arena, before, after));
    }
}

static void add_leaks(Wording *wording, bool is_in_headline) {
    const char *sentence = leaks_sentence(wording->arena, wording->comparison);
    if (!sentence) {
        return;
    }
    const ComparedSide *leaking = side_leaks(wording->after) ? wording->after : wording->before;
    Site site = leaking->device->summary->leaks.items[0].site;
    if (!is_in_headline) {
        VEC_PUSH(wording->arena, &wording->statement.evidence, sentence);
    }
    if (side_leaks(other_side(wording, leaking))) {
        ADD_EVIDENCE(wording->arena, &wording->statement, "The fastest leak is now from %s.",
                     site_phrase(wording->arena, site));
    }
    statement_name_site(wording->arena, &wording->statement, site);
}

static bool has_stackless_start(const ComparedSide *side) {
    History history = side->device ? side->device->summary->history : HISTORY_NONE;
    return history == HISTORY_BEGAN_LATE || history == HISTORY_WRAPPED;
}

static void add_ways_of_recording(Wording *wording) {
    Arena *arena = wording->arena;
    const ComparedSide *before = wording->before;
    const ComparedSide *after = wording->after;
    if (details_differ(wording->comparison)) {
        const ComparedSide *poorer = before->detail < after->detail ? before : after;
        ADD_EVIDENCE(arena, &wording->statement,
                     "The runs were recorded differently: the %s has no %s.",
                     run_name(wording, poorer),
                     poorer->detail == DETAIL_NO_STACKS
                         ? "stacks, so sites cannot be compared"
                         : "C++ frames, so what the backward pass holds is compared as one");
    }
    const ComparedSide *late = has_stackless_start(before) ? before : after;
    const DeviceStudy *other = other_side(wording, late)->device;
    if (has_stackless_start(late) && other && other->summary->history == HISTORY_WHOLE) {
        ADD_EVIDENCE(arena, &wording->statement,
                     "The runs were recorded differently: the history of the %s misses its start, "
                     "so what was made then may seem to have moved between sites.",
                     run_name(wording, late));
    }
    if (before->shortfall == after->shortfall && comparison_is_fair(wording->comparison) &&
        after->shortfall != SHORTFALL_NONE && after->shortfall != SHORTFALL_NO_HISTORY) {
        ADD_EVIDENCE(arena, &wording->statement,
                     "Each run %s, so both peaks are only lower bounds.",
                     shortfall_phrase(after->shortfall));
    }
}

static void add_renames(Wording *wording) {
    const Matches *matches = &wording->comparison->matches;
    for (size_t i = 0; i < min_size(matches->renames.count, MOST_RENAMES); i++) {
        ADD_EVIDENCE(wording->arena, &wording->statement,
                     "%s is taken to be %s renamed, since their lines allocate alike.",
                     path_tail(matches->renames.items[i].after, 1),
                     path_tail(matches->renames.items[i].before, 1));
    }
}

static void add_other_devices(Wording *wording) {
    Arena *arena = wording->arena;
    const OtherDevices *others = &wording->comparison->others;
    if (others->count <= 0) {
        return;
    }
    const char *news = "";
    if (others->after) {
        const char *what =
            arena_printf(arena, "the peak %s",
                         movement(arena, device_peak(others->before), device_peak(others->after)));
        if (device_crash(others->after) || device_crash(others->before)) {
            what = device_crash(others->after) ? "the run after ran out of memory"
                                               : "the run before ran out of memory";
        }
        news = arena_printf(arena, " On %s, %s.", device_name(arena, others->after->device), what);
    }
    ADD_EVIDENCE(arena, &wording->statement, "This leaves out %s; -d N chooses.%s",
                 counted(others->count, "other device").text, news);
}

Statement comparison_statement(Arena *arena, const Comparison *comparison) {
    Wording wording = {arena, comparison, &comparison->before, &comparison->after};
    bool has_crash = comparison->before.crash || comparison->after.crash;
    wording.statement.kind = comparison->after.crash ? FINDING_OOM : FINDING_CHANGE;
    wording.statement.text = headline(&wording);
    add_leaks(&wording, !has_crash && leak_skews_peaks(comparison));
    add_ways_of_recording(&wording);
    if (!has_crash) {
        add_explanation(&wording);
    }
    add_ooms(&wording, wording.after);
    add_ooms(&wording, wording.before);
    if (has_crash && !is_at_peaks(&wording)) {
        VEC_PUSH(arena, &wording.statement.evidence, movement_sentence(&wording));
    }
    if (has_crash) {
        add_explanation(&wording);
    }
    add_end(&wording);
    add_other_devices(&wording);
    add_renames(&wording);
    return wording.statement;
}

const char *surge_warning(Arena *arena, const Comparison *comparison) {
    static const char *const subjects[] = {
        [SURGE_OF_PEAK] = "the allocated peak",
        [SURGE_AT_MOMENT] = "allocated memory",
        [SURGE_AT_END] = "memory allocated at the end",
    };
    const Surge *surge = &comparison->surge;
    if (surge->kind == SURGE_NONE) {
        return NULL;
    }
    return arena_printf(arena, "%s grew by more than half (over 50%%)%s, from %s to %s",
                        subjects[surge->kind], window_clause(arena, comparison),
                        size_text(surge->before).text, size_text(surge->after).text);
}

TextVec comparison_warnings(Arena *arena, const Comparison *comparison) {
    const TextVec *before = &comparison->before.input->warnings;
    const TextVec *after = &comparison->after.input->warnings;
    TextVec warnings = {0};
    const char *surge = surge_warning(arena, comparison);
    if (surge) {
        VEC_PUSH(arena, &warnings, surge);
    }
    for (size_t i = 0; i < before->count; i++) {
        const char *side = texts_hold(after, before->items[i]) ? "both runs" : "the run before";
        VEC_PUSH(arena, &warnings, arena_printf(arena, "in %s, %s", side, before->items[i]));
    }
    for (size_t i = 0; i < after->count; i++) {
        if (!texts_hold(before, after->items[i])) {
            VEC_PUSH(arena, &warnings,
                     arena_printf(arena, "in the run after, %s", after->items[i]));
        }
    }
    return warnings;
}
