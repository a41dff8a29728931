#include "findings/study.h"

#include "base/units.h"
#include "findings/findings.h"
#include "findings/leaks.h"
#include "findings/ooms.h"
#include "findings/warnings.h"

static void count_allocations(const DeviceStudy *device, DeviceSummary *summary) {
    const History *history = device->history;
    if (!history->snapshot->tells.sites) {
        summary->allocations = UNKNOWN; /* it logs changes, and one may cover many tensors */
        return;
    }
    const Allocation *largest = NULL;
    for (size_t i = 0; i < history->allocations.count; i++) {
        const Allocation *allocation = &history->allocations.items[i];
        if (!allocation->is_amount && moments_allocated(history, allocation) > 0) {
            summary->allocations++;
            largest = !largest || allocation->size > largest->size ? allocation : largest;
        }
    }
    if (largest) {
        const Attribution *attribution = device->study->attribution;
        Site site = site_at(attribution, site_of(attribution, largest));
        summary->largest_allocation = (SiteTotal){site, largest->size, 1};
    }
}

static void look_for_leaks(Arena *arena, const DeviceStudy *device, DeviceSummary *summary) {
    const Study *study = device->study;
    MomentVec steps = steps_find(arena, device->history, study->phases, &device->ranges);
    summary->leaks_known = steps.count >= FEWEST_STEPS;
    summary->steps = summary->leaks_known ? (int64_t)steps.count : UNKNOWN;
    if (summary->leaks_known) {
        Growths growths =
            leaks_find(arena, device->history, study->attribution, device->categories, &steps);
        summary->leaks = growths.leaks;
        summary->garbage = growths.garbage;
    }
}

static void summarise(Arena *arena, const DeviceStudy *device, DeviceSummary *summary) {
    const Study *study = device->study;
    const History *history = device->history;
    *summary = (DeviceSummary){
        .device = history->device->number,
        .events = history_event_count(history),
        .start = history_measures(history, history->first),
        .peak = history->peak,
        .end = history_measures(history, history->last),
        .peak_event = history_event(history, history->peak_moment),
        .sites = site_totals(arena, study->attribution, history, history->peak_moment),
        .categories = category_totals(arena, history, device->categories, &study->user_categories,
                                      history->peak_moment),
        .categories_inferred = categories_are_inferred(study->snapshot),
        .ooms_known = history_event_count(history) > 0 && study->snapshot->tells.ooms,
        .ooms = ooms_find(arena, history, study->attribution),
        .ranges = device->ranges.peaks,
    };
    count_allocations(device, summary);
    look_for_leaks(arena, device, summary);
}

static void study_device(Arena *arena, Study *study, const Device *source, EventRange range) {
    const History *history = history_replay(arena, study->snapshot, source, range);
    DeviceSummary *summary = &study->summary.devices.items[study->summary.devices.count++];
    DeviceStudy device = {
        .study = study,
        .history = history,
        .categories = categorise(arena, history, study->phases, study->user_category_of_stack),
        .ranges = ranges_find(arena, history),
        .summary = summary,
    };
    summarise(arena, &device, summary);
    summary->findings = findings_for(arena, &device);
    VEC_PUSH(arena, &study->devices, device);
}

Study *study_new(Arena *arena, const Snapshot *snapshot, const char *path,
                 const StudyOptions *options) {
    Study *study = NEW(arena, Study);
    study->snapshot = snapshot;
    study->attribution = attribution_new(arena, snapshot);
    study->phases = phases_find(arena, study->attribution);
    study->user_categories = options->categories;
    study->user_category_of_stack =
        user_categories_match(arena, &options->categories, &snapshot->symbols);
    study->summary =
        (InputSummary){.path = path, .format = snapshot->format, .settings = snapshot->settings};
    /* Reserved in full, since each DeviceStudy points at its summary. */
    VEC_RESERVE(arena, &study->summary.devices, snapshot->devices.count);
    for (size_t i = 0; i < snapshot->devices.count; i++) {
        const Device *device = &snapshot->devices.items[i];
        if (options->device == ANY_DEVICE || options->device == device->number) {
            study_device(arena, study, device, options->range);
        }
    }
    study->summary.warnings = warnings_for(arena, study);
    return study;
}

const DeviceStudy *study_worst_device(const Study *study) {
    const DeviceStudy *worst = NULL;
    for (size_t i = 0; i < study->devices.count; i++) {
        const DeviceStudy *device = &study->devices.items[i];
        if (!worst || device_urgency_order(device->summary, worst->summary) < 0) {
            worst = device;
        }
    }
    return worst;
}

const DeviceStudy *study_derived_device(Arena *arena, const DeviceStudy *device,
                                        const History *history) {
    const Study *study = device->study;
    DeviceStudy *derived = NEW(arena, DeviceStudy);
    *derived = *device;
    derived->history = history;
    derived->categories = categorise(arena, history, study->phases, study->user_category_of_stack);
    return derived;
}

SiteId event_site(const DeviceStudy *device, Moment event) {
    const History *history = device->history;
    const Attribution *attribution = device->study->attribution;
    uint32_t owner = history->owners[event];
    if (owner != NO_INDEX) {
        return site_of(attribution, &history->allocations.items[owner]);
    }
    return attribution->site_of_stack[history->device->events.items[event].stack];
}

bool study_moment(const DeviceStudy *device, At at, Moment *moment) {
    const History *history = device->history;
    const OomVec *ooms = &device->summary->ooms;
    *moment = history->peak_moment;
    switch (at.kind) {
    case AT_START:
        *moment = history->first;
        return true;
    case AT_END:
        *moment = history->last;
        return true;
    case AT_EVENT:
        if (at.event < history->first || at.event > history_last_event(history)) {
            return false;
        }
        *moment = (Moment)at.event;
        return true;
    case AT_OOM:
    case AT_DEFAULT:
        *moment = ooms->count > 0 ? (Moment)VEC_LAST(ooms).event : *moment;
        return ooms->count > 0 || at.kind == AT_DEFAULT;
    default:
        return true;
    }
}

const char *moment_name(Arena *arena, const DeviceStudy *device, Moment moment) {
    const History *history = device->history;
    if (history_end(history) == 0) {
        return "the time of the snapshot";
    }
    const char *event =
        arena_printf(arena, "event %s", count_text(history_event(history, moment)).text);
    if (moment == history->peak_moment) {
        return arena_printf(arena, "the peak (%s)", moment == START ? "the start" : event);
    }
    if (moment == START || moment == history_end(history)) {
        return moment == START ? "the start" : "the end";
    }
    bool is_oom = history->device->events.items[moment].action == ACTION_OOM;
    return is_oom ? arena_printf(arena, "the OOM (%s)", event) : event;
}
