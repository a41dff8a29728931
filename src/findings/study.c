#include "findings/study.h"

#include "base/units.h"
#include "findings/findings.h"
#include "findings/holder_totals.h"
#include "findings/incidents.h"
#include "findings/module_totals.h"
#include "findings/ooms.h"
#include "model/coverage.h"
#include "program/stacks/site_totals.h"

static void count_allocations(const DeviceStudy *device, DeviceSummary *summary) {
    const Run *run = device->run;
    if (!device->study->snapshot->tells.sites) {
        summary->allocations = UNKNOWN; /* it logs changes, and one may cover many tensors */
        return;
    }
    size_t largest = 0;
    for (size_t i = 0; i < request_count(run); i++) {
        const Request *request = request_at(run, i);
        if (!request->is_amount &&
            window_overlap(device->window, request->born, request->freed) > 0) {
            bool is_first = summary->allocations++ == 0;
            largest = is_first || block_of(run, i).size > block_of(run, largest).size ? i : largest;
        }
    }
    summary->has_largest = summary->allocations > 0;
    if (summary->has_largest) {
        const Attribution *attribution = device->study->attribution;
        Site site = site_at(attribution, site_of(attribution, request_at(run, largest)));
        summary->largest_allocation = (SiteTotal){site, block_of(run, largest).size, 1};
    }
}

static void look_for_leaks(Arena *arena, const DeviceStudy *device, DeviceSummary *summary) {
    const Program *program = device->program;
    bool is_whole =
        device->window.first == START && device->window.last == device->run->workload.end;
    Growths growths =
        is_whole ? *device->growths
                 : growths_find(arena, program, device->study->attribution, device->window);
    summary->steps = steps_within(program, device->window);
    summary->leaks = growths.leaks;
    summary->suspects = growths.suspects;
    summary->garbage = growths.garbage;
    summary->leaks_known = summary->steps >= FEWEST_ROUNDS_OF_A_LEAK || growths.leaks.count > 0;
    summary->suspects_known =
        summary->leaks_known || summary->steps >= 2 || growths.suspects.count > 0;
    summary->garbage_known = summary->leaks_known || growths.garbage.count > 0;
}

static void summarise(Arena *arena, const DeviceStudy *device, DeviceSummary *summary) {
    const Study *study = device->study;
    const Run *run = device->run;
    *summary = (DeviceSummary){
        .device = device->recording->device->number,
        .events = events_within(&run->workload, device->window),
        .first_event = device->window.first + 1,
        .total_events = run->workload.end,
        .undercounts = answer_of(device->recording->gaps.start_is_lower_bound),
        .start = run_measures(run, device->window.first),
        .peak = run_peaks(run, device->window),
        .end = run_measures(run, device->window.last),
        .peak_event = event_of_moment(&run->workload, device->peak_moment),
        .has_facts = device->recording->device->has_facts,
        .facts = device->recording->device->facts,
        .sites = site_totals(arena, study->attribution, device->recording, device->peak_moment),
        .categories = category_totals(arena, run, device->categories, &study->user_categories,
                                      device->peak_moment),
        .categories_inferred = !study->snapshot->tells.categories,
        .user_categories = user_categories_in_use(arena, &study->user_categories,
                                                  study->user_category_of_stack, &run->workload),
        .modules_known = has_modules(&study->attribution->modules),
        .modules = module_totals(arena, device, device->peak_moment),
        .holders_known = knows_holders(device),
        .holders = holder_totals(arena, device, device->peak_moment),
        .ooms_known =
            events_within(&run->workload, device->window) > 0 && study->snapshot->tells.ooms,
        .history = device->program->history,
        .has_coverage = true,
        .stages = stage_peaks(device->program, device->window),
        .ooms = ooms_find(arena, device->program, study->attribution, device->window),
        .peak_after_free_savings = UNKNOWN,
        .ranges = device->ranges.peaks,
    };
    summary->coverage = coverage_of(summary, &study->snapshot->recorder);
    count_allocations(device, summary);
    look_for_leaks(arena, device, summary);
}

PlanSummary summary_of_plan(Arena *arena, const Plan *plan, int64_t capacity) {
    PlanSummary summary = {
        .conf = plan->setting.conf, .capacity = capacity, .peak_after = plan->peak};
    for (size_t i = plan->asked; i < plan->changes.count; i++) {
        VEC_PUSH(arena, &summary.changes, change_name(arena, plan->changes.items[i].change));
    }
    return summary;
}

static void advise(Arena *arena, DeviceStudy *device, DeviceSummary *summary) {
    summary->savings_known = can_be_replayed(device->recording);
    if (summary->savings_known) {
        device->savings = savings_find(arena, whole_account(device), whole_window_of(device),
                                       device->study->jobs);
        summary->peak_after_free_savings = device->savings.all_free.peak;
    }
    for (size_t i = 0; i < device->savings.each.count; i++) {
        const Plan *saving = &device->savings.each.items[i];
        Change change = saving->changes.items->change;
        VEC_PUSH(arena, &summary->savings,
                 (Saving){change_name(arena, change), saving->peak, change_rows[change.kind].basis,
                          plan_price(saving), saving->changes.items->site});
    }
    summary->has_pair = device->savings.pair.changes.count > 0;
    summary->pair = summary_of_plan(arena, &device->savings.pair, UNKNOWN);
    const Incident *crash = fatal_incident(device);
    summary->has_plan = crash && crash->plan && crash->plan->fits == ANSWER_YES;
    if (summary->has_plan) {
        summary->plan = summary_of_plan(arena, crash->plan, crash->capacity);
    }
    device->findings = findings_for(arena, device);
}

static void study_device(Arena *arena, Study *study, const Device *source,
                         const StudyOptions *options) {
    EventRange range = options->range;
    Recording *recording = recording_replay(arena, study->snapshot, source);
    Moment end = recording->run.workload.end;
    Window window = {.first = (Moment)clamp_i64(range.from, 0, end) - 1};
    window.last = (Moment)clamp_i64(range.to, window.first, end);
    DeviceSummary *summary = &study->summary.devices.items[study->summary.devices.count++];
    DeviceStudy device = {
        .study = study,
        .recording = recording,
        .run = &recording->run,
        .window = window,
        .peak_moment = run_highest(&recording->run, window).moment,
        .program = program_read(arena, recording, &study->cues),
        .summary = summary,
    };
    device.ranges = ranges_find(arena, device.program, window);
    Growths *growths = NEW(arena, Growths);
    *growths = growths_find(arena, device.program, study->attribution,
                            whole_window(&device.run->workload));
    device.growths = growths;
    device.account = (Account){device.program, study->attribution, growths};
    describe_tensors(arena, &device.account);
    device.categories =
        with_user_categories(arena, device.run, device.account.tensors.categories,
                             &study->user_categories, study->user_category_of_stack);
    summarise(arena, &device, summary);
    device.incidents = incidents_find(arena, &device, &summary->ooms, !options->figures_only);
    const Incident *crash = fatal_incident(&device);
    device.completion = crash ? crash->completion : NULL;
    device.floor = floor_of(&device.account, device.completion);
    summary->floor = device.floor.total;
    if (!options->figures_only) {
        advise(arena, &device, summary);
    }
    VEC_PUSH(arena, &study->devices, device);
}

Study *study_new(Arena *arena, const Snapshot *snapshot, const char *path,
                 const StudyOptions *options) {
    Study *study = NEW(arena, Study);
    study->snapshot = snapshot;
    study->jobs = options->jobs;
    study->attribution = attribution_new(arena, snapshot);
    study->cues = cues_find(arena, study->attribution);
    study->user_categories = options->categories;
    study->user_category_of_stack =
        user_categories_match(arena, &options->categories, &snapshot->symbols);
    study->summary = (InputSummary){.path = path,
                                    .format = snapshot->format,
                                    .torch_version = snapshot->recorder.torch_version,
                                    .settings = snapshot->settings};
    /* Reserved in full, since each DeviceStudy points at its summary. */
    VEC_RESERVE(arena, &study->summary.devices, snapshot->devices.count);
    for (size_t i = 0; i < snapshot->devices.count; i++) {
        const Device *device = &snapshot->devices.items[i];
        if (options->device == ANY_DEVICE || options->device == device->number) {
            study_device(arena, study, device, options);
        }
    }
    coverage_share_crash(&study->summary);
    return study;
}

void study_put_into_words(Arena *arena, Study *study, StudyWording wording) {
    for (size_t i = 0; i < study->devices.count; i++) {
        const DeviceStudy *device = &study->devices.items[i];
        for (size_t k = 0; k < device->findings.count; k++) {
            VEC_PUSH(arena, &study->summary.devices.items[i].findings,
                     wording.statement(arena, device, &device->findings.items[k]));
        }
        for (size_t k = 0; k < device->savings.each.count; k++) {
            study->summary.devices.items[i].savings.items[k].paste =
                wording.lines(arena, device, &device->savings.each.items[k]);
        }
    }
    study->summary.warnings = wording.warnings(arena, study);
}

InputSummary summary_with_views(Arena *arena, const Study *study, const DeviceViews *views) {
    InputSummary summary = study->summary;
    summary.devices.items = NEW_ARRAY(arena, DeviceSummary, study->devices.count);
    summary.devices.capacity = study->devices.count;
    for (size_t i = 0; i < study->devices.count; i++) {
        DeviceSummary *shown = &summary.devices.items[i];
        *shown = study->summary.devices.items[i];
        shown->outline = views[i].outline;
        shown->has_closeup = views[i].closeup != NULL;
        shown->closeup = shown->has_closeup ? *views[i].closeup : (Closeup){0};
    }
    return summary;
}

static const DeviceStudy *worst_of(const Study *study, bool needs_oom) {
    const DeviceStudy *worst = NULL;
    for (size_t i = 0; i < study->devices.count; i++) {
        const DeviceStudy *device = &study->devices.items[i];
        if ((!needs_oom || device->summary->ooms.count > 0) &&
            (!worst || device_urgency_order(device->summary, worst->summary) < 0)) {
            worst = device;
        }
    }
    return worst;
}

const DeviceStudy *study_worst_device(const Study *study) {
    return worst_of(study, false);
}

const DeviceStudy *study_device_at(const Study *study, At at) {
    const DeviceStudy *device = worst_of(study, at.kind == AT_OOM);
    return device ? device : study_worst_device(study);
}

SiteId event_site(const DeviceStudy *device, Moment event) {
    const Run *run = device->run;
    const Attribution *attribution = device->study->attribution;
    uint32_t owner = device->recording->owners[event];
    if (owner != NO_INDEX) {
        return site_of(attribution, request_at(run, owner));
    }
    return attribution->site_of_stack[recorded_event(device->recording, event).stack];
}

bool study_moment(const DeviceStudy *device, At at, Moment *moment) {
    const OomVec *ooms = &device->summary->ooms;
    const Oom *crash = device_crash(device->summary);
    *moment = device->peak_moment;
    switch (at.kind) {
    case AT_START:
        *moment = device->window.first;
        return true;
    case AT_END:
        *moment = device->window.last;
        return true;
    case AT_EVENT:
        if (at.event < device->window.first || at.event > study_last_event(device)) {
            return false;
        }
        *moment = (Moment)at.event;
        return true;
    case AT_DEFAULT:
        *moment = crash ? (Moment)crash->event : *moment;
        return true;
    case AT_OOM:
        *moment = ooms->count > 0 ? (Moment)VEC_LAST(ooms).event : *moment;
        return ooms->count > 0;
    default:
        return true;
    }
}

const char *moment_name(Arena *arena, const DeviceStudy *device, Moment moment) {
    return moment_name_beside(arena, device, moment, device->peak_moment);
}

const char *moment_name_beside(Arena *arena, const DeviceStudy *device, Moment moment,
                               Moment peak) {
    const Run *run = device->run;
    if (run->workload.end == 0) {
        return "the time of the snapshot";
    }
    const char *event =
        arena_printf(arena, "event %s", count_text(event_of_moment(&run->workload, moment)).text);
    if (moment == peak) {
        return arena_printf(arena, "the peak (%s)", moment == START ? "the start" : event);
    }
    if (moment == START || moment == run->workload.end) {
        return moment == START ? "the start" : "the end";
    }
    bool is_oom = recorded_event(device->recording, moment).action == ACTION_OOM;
    return is_oom ? arena_printf(arena, "the OOM (%s)", event) : event;
}
