#include "findings/findings.h"

#include "base/units.h"
#include "findings/oom_findings.h"
#include "findings/prose.h"
#include "findings/warnings.h"
#include "program/steps.h"

enum { MOST_GROWTH_FINDINGS = 3 };

/* A few bytes a step are a leak, but not what the user came to read first. */
static bool leak_matters(const DeviceSummary *summary, const Growth *leak) {
    return leak->bytes_per_step >= summary->peak.bytes[MEASURE_ALLOCATED] / 100000;
}

static Statement leak_finding(Arena *arena, const Growth *leak) {
    Statement finding = {
        .kind = FINDING_LEAK,
        .text = arena_printf(arena, "Memory from %s grows by %s a step and is not freed.",
                             site_phrase(arena, leak->site), size_text(leak->bytes_per_step).text),
        .remedy = "Look for a list, dict or running total that keeps this tensor from step to "
                  "step. Store .item() or .detach().cpu() instead, or bound the container.",
    };
    int64_t thousand_steps = min_i64(leak->bytes_per_step, MAX_SIZE / 1000) * 1000;
    ADD_EVIDENCE(arena, &finding, "It has grown for %s; 1,000 more at that rate would add %s.",
                 counted(leak->steps, "step").text, size_text(thousand_steps).text);
    return finding;
}

static void add_leaks(Arena *arena, const DeviceSummary *summary, bool that_matter,
                      StatementVec *findings) {
    const GrowthVec *leaks = &summary->leaks;
    for (size_t i = 0; i < min_size(leaks->count, MOST_GROWTH_FINDINGS); i++) {
        if (leak_matters(summary, &leaks->items[i]) != that_matter) {
            continue;
        }
        Statement finding = leak_finding(arena, &leaks->items[i]);
        if (i + 1 == MOST_GROWTH_FINDINGS && leaks->count > MOST_GROWTH_FINDINGS) {
            ADD_EVIDENCE(arena, &finding, "The JSON summary lists %s with slower growth.",
                         counted((int64_t)(leaks->count - MOST_GROWTH_FINDINGS), "more site").text);
        }
        VEC_PUSH(arena, findings, finding);
    }
}

static void add_garbage(Arena *arena, const GrowthVec *garbage, StatementVec *findings) {
    for (size_t i = 0; i < min_size(garbage->count, MOST_GROWTH_FINDINGS); i++) {
        const Growth *pile = &garbage->items[i];
        Statement finding = {
            .kind = FINDING_GARBAGE,
            .text =
                arena_printf(arena,
                             "Memory from %s piles up by %s a step for up to %s and is then "
                             "collected, so it is not a leak.",
                             site_phrase(arena, pile->site), size_text(pile->bytes_per_step).text,
                             counted(pile->steps, "step").text),
            .remedy = "If it is not kept on purpose, a reference cycle may hold it until Python's "
                      "garbage collector runs; torch.utils.viz._cycles.warn_tensor_cycles() "
                      "finds those.",
        };
        VEC_PUSH(arena, findings, finding);
    }
}

static const char *innermost_range_at(const Ranges *ranges, Moment moment) {
    const char *name = NULL;
    for (size_t i = 0; i < ranges->annotations.count; i++) {
        const Range *range = &ranges->annotations.items[i];
        if (range->first < moment && moment <= range->last) {
            name = range->name;
        }
    }
    return name;
}

static void explain_older_blocks(Arena *arena, const DeviceStudy *device, Statement *finding) {
    const DeviceSummary *summary = device->summary;
    const char *older = site_at(device->study->attribution, SITE_OLDER).text;
    int64_t peak = summary->peak.bytes[MEASURE_ALLOCATED];
    for (size_t i = 0; i < summary->sites.count && summary->events > 0; i++) {
        const SiteTotal *total = &summary->sites.items[i];
        if (total->site.text == older && total->bytes > peak / 10 &&
            device->study->snapshot->tells.allocator) {
            finding->remedy = arena_printf(
                arena,
                "%s has no stack because it is older than the recording, as weights often are. "
                "To see whose it is, call " RECORD_HISTORY " before building the model.",
                size_text(total->bytes).text);
        }
    }
}

static Statement peak_finding(Arena *arena, const DeviceStudy *device) {
    const DeviceSummary *summary = device->summary;
    int64_t peak = summary->peak.bytes[MEASURE_ALLOCATED];
    Statement finding = {.kind = FINDING_PEAK, .text = "No memory is allocated."};
    if (peak == 0) {
        return finding;
    }
    const char *opening =
        arena_printf(arena, summary->events > 0 ? "The peak is %s" : "The snapshot holds %s",
                     size_text(peak).text);
    const char *categories = top_categories_phrase(arena, &summary->categories, peak);
    const char *sites = top_sites_phrase(arena, &summary->sites);
    bool has_sites = summary->sites.count > 1 || summary->sites.items[0].site.function;
    if (categories_explain_most(&summary->categories) && *categories) {
        finding.text = arena_printf(arena, "%s, led by %s.", opening, categories);
        if (has_sites) {
            ADD_EVIDENCE(arena, &finding, "The largest holders are %s.", sites);
        }
    } else if (has_sites) {
        finding.text = arena_printf(arena, "%s, led by %s.", opening, sites);
    } else {
        finding.text = arena_printf(arena, "%s, all of it in %s.", opening,
                                    site_phrase(arena, summary->sites.items[0].site));
    }
    const char *range = innermost_range_at(&device->ranges, device->peak_moment);
    if (range) {
        ADD_EVIDENCE(arena, &finding, "It is reached inside the range \"%s\".", range);
    }
    explain_older_blocks(arena, device, &finding);
    return finding;
}

static void add_idle_cache(Arena *arena, const DeviceSummary *summary, StatementVec *findings) {
    int64_t reserved = summary->peak.bytes[MEASURE_RESERVED];
    int64_t in_use =
        max_i64(summary->peak.bytes[MEASURE_ACTIVE], summary->peak.bytes[MEASURE_ALLOCATED]);
    if (reserved == UNKNOWN || reserved - in_use < max_i64(reserved / 4, 512 * MIB)) {
        return;
    }
    Statement finding = {
        .kind = FINDING_CACHE,
        .text = arena_printf(arena,
                             "The allocator reserved %s, which is %s more than was in use at any "
                             "recorded moment. Other processes cannot use that memory.",
                             size_text(reserved).text, size_text(reserved - in_use).text),
    };
    VEC_PUSH(arena, findings, finding);
}

static void add_steps_note(Arena *arena, const DeviceStudy *device, StatementVec *findings) {
    const DeviceSummary *summary = device->summary;
    if (summary->leaks.count > 0 || summary->events == 0) {
        return;
    }
    Statement finding = {.kind = FINDING_STEPS};
    if (summary->leaks_known) {
        finding.text = arena_printf(arena, "No leak: no site keeps growing over the %s found.",
                                    counted(summary->steps, "step").text);
    } else if (!device->study->snapshot->tells.sites) {
        finding.text = "A profiler timeline has no stacks, so leaks were not looked for.";
    } else {
        finding.text = arena_printf(
            arena,
            "Too few repeating steps to tell whether anything leaks; that takes at least %d.",
            FEWEST_STEPS);
    }
    VEC_PUSH(arena, findings, finding);
}

StatementVec findings_for(Arena *arena, const DeviceStudy *device) {
    const DeviceSummary *summary = device->summary;
    StatementVec findings = oom_findings(arena, device);
    add_leaks(arena, summary, true, &findings);
    VEC_PUSH(arena, &findings, peak_finding(arena, device));
    add_leaks(arena, summary, false, &findings);
    add_garbage(arena, &summary->garbage, &findings);
    add_idle_cache(arena, summary, &findings);
    add_steps_note(arena, device, &findings);
    return findings;
}
