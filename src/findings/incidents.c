#include "findings/incidents.h"

#include "allocator/rules.h"
#include "findings/causes.h"
#include "findings/findings.h"
#include "program/stacks/site_totals.h"

enum { MOST_INCIDENTS = 3 };

static bool is_alike(const Oom *oom, const Oom *other) {
    return oom_severity(oom) == oom_severity(other) &&
           (oom->is_probe ||
            (oom->verdict == other->verdict && oom->site.text == other->site.text));
}

static IncidentVec group_ooms(Arena *arena, const DeviceStudy *device, const OomVec *ooms) {
    IncidentVec incidents = {0};
    int64_t others = 0;
    for (size_t i = ooms->count; i-- > 0;) {
        const Oom *oom = &ooms->items[i];
        size_t group = 0;
        while (group < incidents.count && !is_alike(oom, incidents.items[group].oom)) {
            group++;
        }
        if (group == MOST_INCIDENTS) {
            others++;
            continue;
        }
        if (group == incidents.count) {
            VEC_PUSH(arena, &incidents,
                     (Incident){oom, failure_at(&device->run->workload, (Moment)oom->event)});
        }
        incidents.items[group].first_event = oom->event;
        incidents.items[group].count++;
    }
    VEC_LAST(&incidents).others = others;
    return incidents;
}

static HoleExcuse excuse_of(const DeviceStudy *device, const Incident *incident) {
    const Layout *layout = &incident->layout;
    const Workload *workload = &device->run->workload;
    Route route = workload->routes.items[workload->failures.items[incident->failure].route];
    int64_t size = incident->oom->size;
    if (layout->usage.largest_free < size || layout->lanes.count == 0) {
        return HOLE_TOO_SMALL;
    }
    const Lane *lane = layout->lanes.items;
    while (lane->usage.largest_free != layout->usage.largest_free) {
        lane++;
    }
    const Segment *segment = &lane->segments->segment;
    if (!pool_equal(segment->pool, route.pool)) {
        return pool_is_private(segment->pool) ? HOLE_IN_PRIVATE_POOL : HOLE_OUTSIDE_PRIVATE_POOL;
    }
    if (segment->stream != route.stream) {
        return HOLE_ON_OTHER_STREAM;
    }
    if (segment->small != is_small_block(size)) {
        return HOLE_OF_OTHER_SIZE_CLASS;
    }
    return is_kept_from(&device->recording->settings, size, layout->usage.largest_free)
               ? HOLE_KEPT_WHOLE
               : HOLE_UNEXPLAINED;
}

static int64_t free_in_other_pools(const DeviceStudy *device, const Incident *incident) {
    const Workload *workload = &device->run->workload;
    PoolId own = workload->routes.items[workload->failures.items[incident->failure].route].pool;
    int64_t free = 0;
    for (size_t i = 0; i < incident->layout.lanes.count; i++) {
        const Lane *lane = &incident->layout.lanes.items[i];
        PoolId pool = lane->segments->segment.pool;
        free += pool_is_private(pool) && !pool_equal(pool, own) ? lane->usage.free : 0;
    }
    return free;
}

static bool is_free(const Plan *trial) {
    return plan_price(trial) == PRICE_FREE;
}

int64_t piled_up_bytes(const Incident *incident) {
    const Oom *oom = incident->oom;
    return oom->cause == CAUSE_LEAK || oom->cause == CAUSE_PILE_UP ? oom->piled_up : 0;
}

/* The cause leads, then whatever is free. A graph that nothing needs is
 * better not made than deleted sooner. */
static void choose_advice(Incident *incident) {
    int best = -1;
    for (size_t i = 0; i < incident->remedies.count; i++) {
        const Plan *trial = incident->remedies.items[i];
        bool drops_graph = plan_change(trial, CHANGE_NO_GRAD) != NULL;
        bool suits_stage =
            incident->oom->stage == STAGE_EVALUATION && plan_change(trial, CHANGE_EVAL_BATCH);
        int merit = 4 * is_cause(trial, incident->oom->size) + 2 * is_free(trial) +
                    (drops_graph || suits_stage);
        if (merit > best) {
            best = merit;
            incident->advised = trial;
        }
    }
}

static void describe(Arena *arena, const DeviceStudy *device, Incident *incident, Oom *oom) {
    Moment moment = (Moment)oom->event;
    incident->layout = layout_at(arena, device->run, moment);
    incident->excuse = excuse_of(device, incident);
    incident->free_in_other_pools = free_in_other_pools(device, incident);
    incident->allocated = run_totals(device->run, moment).allocated;
    incident->sites = site_totals(arena, device->study->attribution, device->recording, moment);
    incident->categories = category_totals(arena, device->run, device->categories,
                                           &device->study->user_categories, moment);
    incident->unknown_holder = unknown_holder(arena, device, moment);
    incident->completion = complete_run(arena, &device->account, incident->failure);
    oom->needed = incident->completion ? incident->completion->peak.bytes : UNKNOWN;
    incident->capacity = oom->reachable;
    /* A cap is not in the file. It is at least the most that was ever reserved. */
    if (oom->verdict == VERDICT_LIMIT) {
        incident->capacity =
            run_peaks(device->run, (Window){START, moment}).bytes[MEASURE_RESERVED];
    }
}

static void give_remedies(Arena *arena, const Remedies *remedies, Incident *incident) {
    incident->is_replayed = true;
    incident->replay_fails_too = remedies->rooms_as_recorded[incident->failure].least == UNKNOWN;
    incident->remedies = remedies_for(arena, remedies, incident->failure);
    choose_advice(incident);
}

bool keeps_growing(const Incident *crash) {
    enum { LEAST_FRACTION = 100 };
    return crash->oom->piled_up > crash->allocated / LEAST_FRACTION;
}

static const Plan *plan_for(Arena *arena, const DeviceStudy *device, const Replayer *replayer,
                            const Incident *crash) {
    PlanRequest request = {&crash->completion->account,
                           crash->completion,
                           replayer,
                           crash->capacity,
                           floor_of(&device->account, crash->completion).total,
                           .base = {.conf = recorded_conf(arena, device->recording),
                                    .settings = device->recording->settings},
                           .must_fix_leak = keeps_growing(crash)};
    return find_plan(arena, &request);
}

/* OOMs in a row mostly have the same remedies, and then share the list. */
static void name_remedies(Arena *arena, const DeviceStudy *device, const Remedies *remedies,
                          OomVec *ooms) {
    size_t first = failure_at(&device->run->workload, (Moment)ooms->items[0].event);
    TextVec previous = {0};
    for (size_t i = 0; i < ooms->count; i++) {
        Arena *scratch = arena_new(arena);
        TrialVec trials = remedies && !ooms->items[i].is_probe
                              ? remedies_for(scratch, remedies, first + i)
                              : (TrialVec){0};
        bool is_same = trials.count == previous.count;
        for (size_t k = 0; k < trials.count && is_same; k++) {
            is_same = remedies->names.items[trials.items[k] - remedies->trials.items] ==
                      previous.items[k];
        }
        previous = is_same ? previous : (TextVec){0};
        for (size_t k = 0; k < trials.count && !is_same; k++) {
            VEC_PUSH(arena, &previous,
                     remedies->names.items[trials.items[k] - remedies->trials.items]);
        }
        ooms->items[i].remedies = previous;
        ooms->items[i].remedies_known = true;
        arena_free(scratch);
    }
}

static void find_remedies(Arena *arena, const DeviceStudy *device, IncidentVec *incidents,
                          OomVec *ooms) {
    Incident *last = incidents->items;
    while (last < incidents->items + incidents->count && last->oom->is_probe) {
        last++;
    }
    if (last == incidents->items + incidents->count) {
        name_remedies(arena, device, NULL, ooms);
        return;
    }
    bool is_completed =
        oom_severity(last->oom) == SEVERITY_FATAL && last->completion && last->capacity != UNKNOWN;
    const Remedies *remedies =
        remedies_try(arena, &device->account, (Moment)last->oom->event,
                     is_completed ? last->completion : NULL, last->capacity, device->study->jobs);
    name_remedies(arena, device, remedies, ooms);
    for (size_t i = 0; i < incidents->count; i++) {
        if (!incidents->items[i].oom->is_probe) {
            give_remedies(arena, remedies, &incidents->items[i]);
        }
    }
    last->plan = is_completed ? plan_for(arena, device, &remedies->replayer, last) : NULL;
}

IncidentVec incidents_find(Arena *arena, const DeviceStudy *device, OomVec *ooms,
                           bool wants_remedies) {
    if (ooms->count == 0) {
        return (IncidentVec){0};
    }
    IncidentVec incidents = group_ooms(arena, device, ooms);
    for (size_t i = 0; i < incidents.count; i++) {
        describe(arena, device, &incidents.items[i],
                 &ooms->items[incidents.items[i].oom - ooms->items]);
    }
    find_causes(arena, &device->account, ooms);
    if (wants_remedies && can_be_replayed(device->recording)) {
        find_remedies(arena, device, &incidents, ooms);
    }
    return incidents;
}

const Incident *fatal_incident(const DeviceStudy *device) {
    for (size_t i = 0; i < device->incidents.count; i++) {
        if (oom_severity(device->incidents.items[i].oom) == SEVERITY_FATAL) {
            return &device->incidents.items[i];
        }
    }
    return NULL;
}
