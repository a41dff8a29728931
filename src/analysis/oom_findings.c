#include "analysis/oom_findings.h"

#include "analysis/allocator_rules.h"
#include "analysis/layout.h"
#include "analysis/prose.h"
#include "base/text.h"
#include "base/units.h"

#include <string.h>

enum { MOST_GROUPS = 3, FEW = 3, MOST_CALLERS = 6 };

typedef struct {
    const Oom *last;
    int64_t first_event;
    int64_t count;
} Group;

typedef struct {
    Arena *arena;
    const DeviceStudy *device;
    const Oom *oom;
    Segment wanted; /* the lane that the request could be served from */
    Layout layout;
    NamedBytesVec categories;
    Finding finding;
} Case;

static const char *headline(Arena *arena, const Oom *oom) {
    const char *request = arena_printf(arena, "%s asked for %s",
                                       oom->site.function ? oom->site.text : "a call with no stack",
                                       size_text(oom->size).text);
    switch (oom->verdict) {
    case VERDICT_LIMIT:
        return arena_printf(arena,
                            "Out of memory at a limit: %s and was refused, though the device "
                            "reported %s free.",
                            request, size_text(oom->device_free).text);
    case VERDICT_FRAGMENTATION:
        return arena_printf(arena,
                            "Out of memory from fragmentation: %s while %s was free, but not in "
                            "one usable piece.",
                            request,
                            size_text(oom->cached_free + max_i64(oom->device_free, 0)).text);
    case VERDICT_CAPACITY:
        return arena_printf(arena, "Out of memory with the device full: %s, and only %s was free.",
                            request, size_text(oom->cached_free + oom->device_free).text);
    default:
        return arena_printf(arena,
                            "Out of memory: %s. The file does not say how much the device "
                            "had free.",
                            request);
    }
}

static void describe_request(Case *c, const Group *group) {
    Arena *arena = c->arena;
    const Attribution *attribution = c->device->study->attribution;
    StackId stack = c->device->history->device->events.items[c->oom->event].stack;
    if (group->count > 1) {
        ADD_EVIDENCE(arena, &c->finding,
                     "This happened %s, from event %s to event %s; the figures are for the last.",
                     counted(group->count, "time").text, count_text(group->first_event).text,
                     count_text(c->oom->event).text);
    }
    IndexVec path = {0};
    stack_path(arena, attribution, stack, SITE_NO_STACK, FRAMES_USER, &path);
    const char *callers = "";
    for (size_t i = 0; i < min_size(path.count, MOST_CALLERS); i++) {
        callers = arena_printf(arena, "%s%s%s", callers, i > 0 ? " ← " : "",
                               label_text(attribution, path.items[path.count - 1 - i]));
    }
    ADD_EVIDENCE(arena, &c->finding, "The request, at event %s: %s%s.",
                 count_text(c->oom->event).text, callers, path.count > MOST_CALLERS ? " ← …" : "");
}

static void describe_free_bytes(Case *c) {
    Arena *arena = c->arena;
    TextVec parts = {0};
    int64_t unlisted = c->layout.usage.free;
    for (size_t i = 0; i < c->layout.lanes.count && parts.count < FEW; i++) {
        const Lane *lane = &c->layout.lanes.items[i];
        if (lane->usage.free > 0 && lane->usage.free >= c->layout.usage.free / 20) {
            VEC_PUSH(arena, &parts,
                     arena_printf(arena, "%s (%s)", size_text(lane->usage.free).text,
                                  lane_name(arena, &lane->segments->segment)));
            unlisted -= lane->usage.free;
        }
    }
    if (unlisted > 0) {
        VEC_PUSH(arena, &parts, arena_printf(arena, "%s (other pools)", size_text(unlisted).text));
    }
    ShortText total = size_text(c->oom->cached_free);
    const char *cached = parts.count > 0 ? prose_list(arena, &parts) : total.text;
    ADD_EVIDENCE(arena, &c->finding, "Free on the device: %s. Free in PyTorch's cache: %s.",
                 size_text(c->oom->device_free).text, cached);
}

/* NULL when requests like this one are served from the lane. */
static const char *why_other_lane(const Case *c, const Lane *lane) {
    const Segment *segment = &lane->segments->segment;
    if (!pool_equal(segment->pool, c->wanted.pool)) {
        return pool_is_private(segment->pool)
                   ? "it belongs to the private pool of a CUDA graph or MemPool"
                   : "the request was made in a private pool";
    }
    if (segment->stream != c->wanted.stream) {
        return "it belongs to another stream";
    }
    return segment->small != c->wanted.small ? "small and large blocks do not share segments"
                                             : NULL;
}

static const Lane *lane_of_largest_hole(const Layout *layout) {
    for (size_t i = 0; i < layout->lanes.count; i++) {
        if (layout->lanes.items[i].usage.largest_free == layout->usage.largest_free) {
            return &layout->lanes.items[i];
        }
    }
    return NULL;
}

static int64_t max_split_size(const Case *c) {
    return c->device->study->snapshot->rules.max_split_size;
}

static void describe_largest_hole(Case *c) {
    int64_t largest = c->layout.usage.largest_free;
    if (largest == 0) {
        return;
    }
    const char *reason = why_other_lane(c, lane_of_largest_hole(&c->layout));
    if (largest < c->oom->size) {
        reason =
            arena_printf(c->arena, "it is %s too small", size_text(c->oom->size - largest).text);
    } else if (!reason) {
        reason = max_split_size(c) > 0 && largest >= max_split_size(c)
                     ? "max_split_size_mb forbids splitting it"
                     : "of something that the snapshot does not show";
    }
    ADD_EVIDENCE(c->arena, &c->finding, "The largest free block, %s, could not serve because %s.",
                 size_text(largest).text, reason);
}

static void describe_holders(Case *c) {
    Arena *arena = c->arena;
    const History *history = c->device->history;
    TextVec pins = {0};
    for (size_t i = 0; i < min_size(c->oom->pinned_by.count, FEW); i++) {
        const Pin *pin = &c->oom->pinned_by.items[i];
        if (pin->stranded >= c->oom->cached_free / 100) {
            VEC_PUSH(arena, &pins,
                     arena_printf(arena, "%s (holds %s, strands %s)", site_phrase(arena, pin->site),
                                  size_text(pin->bytes).text, size_text(pin->stranded).text));
        }
    }
    if (pins.count > 0) {
        ADD_EVIDENCE(arena, &c->finding,
                     "Partly used segments cannot be given back. They are pinned by %s.",
                     prose_list(arena, &pins));
    }
    Moment moment = (Moment)c->oom->event;
    int64_t allocated = history_allocated(history, moment);
    SiteTotalVec sites = site_totals(arena, c->device->study->attribution, history, moment);
    if (sites.count > 0) {
        ADD_EVIDENCE(arena, &c->finding, "%s was allocated, most of all by %s.",
                     size_text(allocated).text, top_sites_phrase(arena, &sites));
    }
    if (categories_explain_most(&c->categories)) {
        ADD_EVIDENCE(arena, &c->finding, "By inferred category: %s.",
                     top_categories_phrase(arena, &c->categories, allocated));
    }
    if (c->layout.usage.pending > 0) {
        ADD_EVIDENCE(arena, &c->finding,
                     "Another %s had been freed but was waiting for other streams.",
                     size_text(c->layout.usage.pending).text);
    }
}

static bool uses_expandable_segments(const Case *c) {
    const Snapshot *snapshot = c->device->study->snapshot;
    bool found = snapshot->rules.expandable_segments;
    for (size_t i = 0; i < snapshot->settings.count; i++) {
        found |= strstr(snapshot->settings.items[i].value, "expandable_segments:True") != NULL;
    }
    for (size_t i = 0; i < c->layout.segments.count; i++) {
        found |= c->layout.segments.items[i].segment.expandable;
    }
    return found;
}

typedef struct {
    int64_t own_lane;
    int64_t largest_in_own_lane;
    int64_t private_pools;
    int64_t other_streams;
} FreeBytes;

static FreeBytes sort_free_bytes(const Case *c) {
    FreeBytes bytes = {0};
    for (size_t i = 0; i < c->layout.lanes.count; i++) {
        const Lane *lane = &c->layout.lanes.items[i];
        if (!why_other_lane(c, lane)) {
            bytes.own_lane = lane->usage.free;
            bytes.largest_in_own_lane = lane->usage.largest_free;
        } else if (pool_is_private(lane->segments->segment.pool)) {
            bytes.private_pools += lane->usage.free;
        } else if (lane->segments->segment.stream != c->wanted.stream) {
            bytes.other_streams += lane->usage.free;
        }
    }
    return bytes;
}

static const char *fragmentation_remedy(const Case *c) {
    FreeBytes bytes = sort_free_bytes(c);
    int64_t missing = c->oom->size - max_i64(c->oom->device_free, 0);
    if (max_split_size(c) > 0 &&
        bytes.largest_in_own_lane >= max_i64(c->oom->size, max_split_size(c))) {
        return "Raise or remove max_split_size_mb in PYTORCH_CUDA_ALLOC_CONF.";
    }
    if (missing <= 0) {
        return "The device had room for the request but not for a whole new segment, so it is all "
               "but full: free a little memory.";
    }
    if (bytes.own_lane < missing && bytes.private_pools > bytes.other_streams) {
        return "Let CUDA graphs share one pool, or release the graphs and MemPools that are no "
               "longer needed.";
    }
    if (bytes.own_lane < missing && bytes.other_streams > 0) {
        return "Each stream has a cache of its own: allocate on fewer streams.";
    }
    if (c->oom->pinned_by.count == 0) {
        return NULL;
    }
    const char *unpin = arena_printf(
        c->arena, "the memory from %s sooner, or allocate it before the large temporaries.",
        site_phrase(c->arena, c->oom->pinned_by.items[0].site));
    if (uses_expandable_segments(c) || bytes.own_lane < missing) {
        return arena_printf(c->arena, "Free %s", unpin);
    }
    return arena_printf(c->arena,
                        "Set PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True. Or free %s", unpin);
}

static const char *capacity_remedy(const Case *c) {
    static const char *const advice[CATEGORY_COUNT] = {
        [CATEGORY_PARAMETER] = "Parameters dominate: use a lower precision, or shard the model.",
        [CATEGORY_OPTIMIZER_STATE] =
            "Optimizer state dominates: shard it, or use an optimizer with smaller state.",
        [CATEGORY_ACTIVATION] =
            "Activations dominate: use a smaller batch or activation checkpointing.",
        [CATEGORY_GRADIENT] = "Gradients dominate: shard them, or train fewer parameters.",
    };
    const DeviceSummary *summary = c->device->summary;
    int64_t missing = c->oom->size - c->oom->cached_free - c->oom->device_free;
    const char *opening =
        arena_printf(c->arena, "Allocator settings cannot help: at least %s more is needed.",
                     size_text(missing).text);
    const Growth *leak = summary->leaks.items;
    if (summary->leaks.count > 0 && leak->bytes_per_step >= missing / leak->steps) {
        return arena_printf(c->arena, "%s Fix the leak from %s first.", opening,
                            site_phrase(c->arena, leak->site));
    }
    size_t largest = 0;
    for (size_t i = 0; i < c->categories.count; i++) {
        largest = c->categories.items[i].bytes > c->categories.items[largest].bytes ? i : largest;
    }
    bool has_advice = largest < CATEGORY_COUNT && advice[largest] &&
                      c->categories.items[largest].bytes >= missing;
    return has_advice ? arena_printf(c->arena, "%s %s", opening, advice[largest]) : opening;
}

static const char *remedy(const Case *c) {
    switch (c->oom->verdict) {
    case VERDICT_LIMIT:
        return "Look for a per-process cap (torch.cuda.set_per_process_memory_fraction), or for "
               "another process that was using the device at that instant.";
    case VERDICT_FRAGMENTATION:
        return fragmentation_remedy(c);
    case VERDICT_CAPACITY:
        return capacity_remedy(c);
    default:
        return NULL;
    }
}

static Finding explain(Arena *arena, const DeviceStudy *device, const Group *group) {
    const History *history = device->history;
    const Oom *oom = group->last;
    Moment moment = (Moment)oom->event;
    const Context *context =
        context_of(&history->snapshot->symbols, history->device->events.items[moment].context);
    Case c = {
        .arena = arena,
        .device = device,
        .oom = oom,
        .wanted = {.stream = context->stream,
                   .pool = context->pool,
                   .small = oom->size <= LARGEST_SMALL_BLOCK},
        .layout = layout_at(arena, history, moment),
        .categories = category_totals(arena, history, device->categories,
                                      &device->study->user_categories, moment),
        .finding = {.kind = FINDING_OOM, .text = headline(arena, oom)},
    };
    describe_request(&c, group);
    describe_free_bytes(&c);
    describe_largest_hole(&c);
    describe_holders(&c);
    c.finding.remedy = remedy(&c);
    return c.finding;
}

FindingVec oom_findings(Arena *arena, const DeviceStudy *device) {
    const OomVec *ooms = &device->summary->ooms;
    Group groups[MOST_GROUPS];
    size_t group_count = 0;
    int64_t ungrouped = 0;
    for (size_t i = ooms->count; i-- > 0;) {
        const Oom *oom = &ooms->items[i];
        size_t group = 0;
        while (group < group_count &&
               (groups[group].last->verdict != oom->verdict ||
                !text_equal(groups[group].last->site.text, oom->site.text))) {
            group++;
        }
        if (group == MOST_GROUPS) {
            ungrouped++;
            continue;
        }
        if (group == group_count) {
            groups[group_count++] = (Group){.last = oom};
        }
        groups[group].first_event = oom->event;
        groups[group].count++;
    }
    FindingVec findings = {0};
    for (size_t group = 0; group < group_count; group++) {
        Finding finding = explain(arena, device, &groups[group]);
        if (group + 1 == group_count && ungrouped > 0) {
            ADD_EVIDENCE(arena, &finding, "The JSON summary lists %s of other sites or causes.",
                         counted(ungrouped, "more OOM").text);
        }
        VEC_PUSH(arena, &findings, finding);
    }
    return findings;
}
