#include "findings/oom_findings.h"

#include "allocator/rules.h"
#include "base/text.h"
#include "base/units.h"
#include "findings/oom_remedy.h"
#include "findings/prose.h"

enum { MOST_GROUPS = 3, FEW = 3, MOST_CALLERS = 6 };

typedef struct {
    const Oom *last;
    int64_t first_event;
    int64_t count;
} Group;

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

static void describe_request(Incident *incident, const Group *group) {
    Arena *arena = incident->arena;
    const Attribution *attribution = incident->device->study->attribution;
    StackId stack = recorded_event(incident->device->recording, incident->oom->event).stack;
    if (group->count > 1) {
        ADD_EVIDENCE(arena, &incident->finding,
                     "This happened %s, from event %s to event %s; the figures are for the last.",
                     counted(group->count, "time").text, count_text(group->first_event).text,
                     count_text(incident->oom->event).text);
    }
    IndexVec path = {0};
    stack_path(arena, attribution, stack, SITE_NO_STACK, FRAMES_USER, &path);
    const char *callers = "";
    for (size_t i = 0; i < min_size(path.count, MOST_CALLERS); i++) {
        callers = arena_printf(arena, "%s%s%s", callers, i > 0 ? " ← " : "",
                               label_text(attribution, path.items[path.count - 1 - i]));
    }
    ADD_EVIDENCE(arena, &incident->finding, "The request, at event %s: %s%s.",
                 count_text(incident->oom->event).text, callers,
                 path.count > MOST_CALLERS ? " ← …" : "");
}

static void describe_free_bytes(Incident *incident) {
    Arena *arena = incident->arena;
    TextVec parts = {0};
    int64_t unlisted = incident->layout.usage.free;
    for (size_t i = 0; i < incident->layout.lanes.count && parts.count < FEW; i++) {
        const Lane *lane = &incident->layout.lanes.items[i];
        if (lane->usage.free > 0 && lane->usage.free >= incident->layout.usage.free / 20) {
            VEC_PUSH(arena, &parts,
                     arena_printf(arena, "%s (%s)", size_text(lane->usage.free).text,
                                  lane_name(arena, &lane->segments->segment)));
            unlisted -= lane->usage.free;
        }
    }
    if (unlisted > 0) {
        VEC_PUSH(arena, &parts, arena_printf(arena, "%s (other pools)", size_text(unlisted).text));
    }
    ShortText total = size_text(incident->oom->cached_free);
    const char *cached = parts.count > 0 ? prose_list(arena, &parts) : total.text;
    ADD_EVIDENCE(arena, &incident->finding, "Free on the device: %s. Free in PyTorch's cache: %s.",
                 size_text(incident->oom->device_free).text, cached);
}

static const Lane *lane_of_largest_hole(const Layout *layout) {
    for (size_t i = 0; i < layout->lanes.count; i++) {
        if (layout->lanes.items[i].usage.largest_free == layout->usage.largest_free) {
            return &layout->lanes.items[i];
        }
    }
    return NULL;
}

static void describe_largest_hole(Incident *incident) {
    int64_t largest = incident->layout.usage.largest_free;
    if (largest == 0) {
        return;
    }
    const char *reason = why_other_lane(incident, lane_of_largest_hole(&incident->layout));
    if (largest < incident->oom->size) {
        reason = arena_printf(incident->arena, "it is %s too small",
                              size_text(incident->oom->size - largest).text);
    } else if (!reason) {
        reason = max_split_size(incident) > 0 && largest >= max_split_size(incident)
                     ? "max_split_size_mb forbids splitting it"
                     : "of something that the snapshot does not show";
    }
    ADD_EVIDENCE(incident->arena, &incident->finding,
                 "The largest free block, %s, could not serve because %s.", size_text(largest).text,
                 reason);
}

static void describe_holders(Incident *incident) {
    Arena *arena = incident->arena;
    const Run *run = incident->device->run;
    TextVec pins = {0};
    for (size_t i = 0; i < min_size(incident->oom->pinned_by.count, FEW); i++) {
        const Pin *pin = &incident->oom->pinned_by.items[i];
        if (pin->stranded >= incident->oom->cached_free / 100) {
            VEC_PUSH(arena, &pins,
                     arena_printf(arena, "%s (holds %s, strands %s)", site_phrase(arena, pin->site),
                                  size_text(pin->bytes).text, size_text(pin->stranded).text));
        }
    }
    if (pins.count > 0) {
        ADD_EVIDENCE(arena, &incident->finding,
                     "Partly used segments cannot be given back. They are pinned by %s.",
                     prose_list(arena, &pins));
    }
    Moment moment = (Moment)incident->oom->event;
    int64_t allocated = run_totals(run, moment).allocated;
    SiteTotalVec sites = site_totals(arena, incident->device->study->attribution, run, moment);
    if (sites.count > 0) {
        ADD_EVIDENCE(arena, &incident->finding, "%s was allocated, most of all by %s.",
                     size_text(allocated).text, top_sites_phrase(arena, &sites));
    }
    if (categories_explain_most(&incident->categories)) {
        ADD_EVIDENCE(arena, &incident->finding, "By inferred category: %s.",
                     top_categories_phrase(arena, &incident->categories, allocated));
    }
    if (incident->layout.usage.pending > 0) {
        ADD_EVIDENCE(arena, &incident->finding,
                     "Another %s had been freed but was waiting for other streams.",
                     size_text(incident->layout.usage.pending).text);
    }
}

static Statement explain(Arena *arena, const DeviceStudy *device, const Group *group) {
    const Recording *recording = device->recording;
    const Oom *oom = group->last;
    Moment moment = (Moment)oom->event;
    const Context *context =
        context_of(&recording->snapshot->symbols, recorded_event(recording, moment).context);
    Incident incident = {
        .arena = arena,
        .device = device,
        .oom = oom,
        .wanted = {.stream = context->stream,
                   .pool = context->pool,
                   .small = oom->size <= LARGEST_SMALL_BLOCK},
        .layout = layout_at(arena, device->run, moment),
        .categories = category_totals(arena, device->run, device->categories,
                                      &device->study->user_categories, moment),
        .finding = {.kind = FINDING_OOM, .text = headline(arena, oom)},
    };
    describe_request(&incident, group);
    describe_free_bytes(&incident);
    describe_largest_hole(&incident);
    describe_holders(&incident);
    incident.finding.remedy = oom_remedy(&incident);
    return incident.finding;
}

StatementVec oom_findings(Arena *arena, const DeviceStudy *device) {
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
    StatementVec findings = {0};
    for (size_t group = 0; group < group_count; group++) {
        Statement finding = explain(arena, device, &groups[group]);
        if (group + 1 == group_count && ungrouped > 0) {
            ADD_EVIDENCE(arena, &finding, "The JSON summary lists %s of other sites or causes.",
                         counted(ungrouped, "more OOM").text);
        }
        VEC_PUSH(arena, &findings, finding);
    }
    return findings;
}
