#include "findings/findings.h"

#include "base/text.h"
#include "findings/idle_memory.h"
#include "findings/incidents.h"
#include "program/stacks/site_totals.h"

enum { MOST_FREE_SAVINGS = 3 };

typedef struct {
    Arena *arena;
    const DeviceStudy *device;
    const DeviceSummary *summary;
    FindingVec findings;
} Chooser;

static void add(Chooser *chooser, Finding finding) {
    VEC_PUSH(chooser->arena, &chooser->findings, finding);
}

/* Growth that goes on matters if it could double the peak in a long run, and growth that has ended
 * if it is a visible part of the peak. */
static bool growth_matters(const DeviceSummary *summary, const GrowthVec *sites) {
    enum { STEPS_OF_A_LONG_RUN = 100000, VISIBLE_FRACTION = 100 };
    int64_t rate = 0;
    int64_t ended_bytes = 0;
    for (size_t i = 0; i < sites->count; i++) {
        const Growth *growth = &sites->items[i];
        rate += growth->end == GROWTH_ENDS_AS_USUAL ? growth->bytes_per_step : 0;
        ended_bytes += growth->end == GROWTH_ENDS_AS_USUAL ? 0 : growth->bytes;
    }
    int64_t peak = summary->peak.bytes[MEASURE_ALLOCATED];
    return rate > peak / STEPS_OF_A_LONG_RUN || ended_bytes > peak / VISIBLE_FRACTION;
}

static bool holds_graph(const DeviceStudy *device, const GrowthVec *sites) {
    const Plan *no_grad = saving_of_kind(&device->savings, CHANGE_NO_GRAD);
    const Loop *loop = device->program->main_loop;
    return no_grad && (no_grad->changes.items->holder.text == sites->items[0].site.text ||
                       (loop && loop->kind != LOOP_TRAINING));
}

/* Whether the first backward pass frees nothing of its forward pass, whose blocks leak instead. */
static bool retains_graph(const DeviceStudy *device) {
    enum { FEWEST_BLOCKS_OF_A_GRAPH = 4 };
    const Program *program = device->program;
    for (size_t i = 0; i < program->passes.count; i++) {
        const Pass *pass = &program->passes.items[i];
        if (pass->backward == NO_INDEX || pass_is_cut(program, pass)) {
            continue;
        }
        RequestRange range = pass_requests(program, pass);
        int64_t leaked = 0;
        bool frees_any = false;
        for (uint32_t k = range.first; k < range.end; k++) {
            leaked += device->account.tensors.categories[k] == CATEGORY_LEAK;
            frees_any |= program->lives[k].freed_in == PHASE_BACKWARD;
        }
        return leaked >= FEWEST_BLOCKS_OF_A_GRAPH && !frees_any;
    }
    return false;
}

/* The saving is that of all kinds of growth together, so only the first finding quotes it. */
static void add_growth(Chooser *chooser, FindingKind kind, const GrowthVec *sites,
                       bool that_matters) {
    if (sites->count == 0 || growth_matters(chooser->summary, sites) != that_matters) {
        return;
    }
    const Plan *saving = saving_of_kind(&chooser->device->savings, CHANGE_FIX_LEAK);
    for (size_t i = 0; i < chooser->findings.count; i++) {
        FindingKind earlier = chooser->findings.items[i].kind;
        saving = earlier == FINDING_LEAK || earlier == FINDING_GARBAGE ? NULL : saving;
    }
    bool is_quoted = saving && that_matters && !device_crash(chooser->summary);
    add(chooser,
        (Finding){kind, sites->items[0].site, total_rate(sites), chooser->device->peak_moment,
                  .growth = {*sites, is_quoted ? saving->peak : UNKNOWN,
                             holds_graph(chooser->device, sites), retains_graph(chooser->device)}});
}

/* PyTorch's own say less than the phase does, and Lightning runs a whole step inside the first. */
static bool is_pytorchs_range(const char *name) {
    return starts_with(name, "Optimizer.") || starts_with(name, "enumerate(") ||
           starts_with(name, "ProfilerStep");
}

static const char *innermost_range_at(const Ranges *ranges, Moment moment) {
    const char *name = NULL;
    for (size_t i = 0; i < ranges->annotations.count; i++) {
        const Range *range = &ranges->annotations.items[i];
        if (range->first < moment && moment <= range->last && !is_pytorchs_range(range->name)) {
            name = range->name;
        }
    }
    return name;
}

Site unknown_holder(Arena *arena, const DeviceStudy *device, Moment moment) {
    Arena *scratch = arena_new(arena);
    SiteTally tally = site_tally_new(scratch, device->study->attribution);
    int64_t bytes = 0;
    for (uint32_t i = NO_INDEX; next_allocated(device->run, moment, &i);) {
        const Request *request = request_at(device->run, i);
        if (device->categories[i] == CATEGORY_UNKNOWN) {
            site_tally_add(&tally, site_of(tally.attribution, request),
                           block_of(device->run, i).size);
            bytes += block_of(device->run, i).size;
        }
    }
    SiteTotalVec totals = site_tally_finish(&tally);
    bool has_most = totals.count > 0 && totals.items[0].bytes * 2 > bytes;
    Site site = has_most ? totals.items[0].site : (Site){0};
    arena_free(scratch);
    return site;
}

int64_t logits_at(const DeviceStudy *device, Moment moment) {
    int64_t bytes = 0;
    for (uint32_t i = NO_INDEX; next_allocated(device->run, moment, &i);) {
        if (has_role(&device->account, i, TENSOR_LOGITS)) {
            bytes += block_of(device->run, i).size;
        }
    }
    return bytes;
}

static void add_peak(Chooser *chooser) {
    const DeviceStudy *device = chooser->device;
    PeakEvidence evidence = {.unknown_holder =
                                 unknown_holder(chooser->arena, device, device->peak_moment),
                             .range = innermost_range_at(&device->ranges, device->peak_moment)};
    bool may_have_older = device->program->history != HISTORY_WHOLE &&
                          device->study->snapshot->tells.allocator && chooser->summary->events > 0;
    for (uint32_t i = NO_INDEX;
         may_have_older && next_allocated(device->run, device->peak_moment, &i);) {
        const Request *request = request_at(device->run, i);
        if (request->older && request->stack == 0) {
            *(device->categories[i] == CATEGORY_UNKNOWN ? &evidence.older_unknown
                                                        : &evidence.older_inferred) +=
                block_of(device->run, i).size;
        }
    }
    add(chooser, (Finding){FINDING_PEAK, .bytes = chooser->summary->peak.bytes[MEASURE_ALLOCATED],
                           .moment = device->peak_moment, .peak = evidence});
}

static void add_saving(Chooser *chooser, const Plan *saving) {
    add(chooser,
        (Finding){FINDING_SAVING, saving->changes.items->site, saving->changes.items->bytes,
                  chooser->device->peak_moment, .saving = saving});
}

/* A leak has its own finding. Deleting a graph sooner need not be told where none should be made.
 */
static bool needs_telling(const DeviceStudy *device, const Advice *advice) {
    const Plan *no_grad = saving_of_kind(&device->savings, CHANGE_NO_GRAD);
    return advice->change.kind != CHANGE_FIX_LEAK &&
           !(advice->change.kind == CHANGE_RELEASE_OUTPUTS && no_grad &&
             no_grad->changes.items->clues.line == advice->clues.line);
}

/* After a crash the remedies take the place of savings. */
static void add_free_savings(Chooser *chooser) {
    const Savings *savings = &chooser->device->savings;
    size_t count = 0;
    for (size_t i = 0; i < savings->each.count && !device_crash(chooser->summary); i++) {
        if (plan_price(&savings->each.items[i]) == PRICE_FREE &&
            needs_telling(chooser->device, savings->each.items[i].changes.items) &&
            count++ < MOST_FREE_SAVINGS) {
            add_saving(chooser, &savings->each.items[i]);
        }
    }
}

/* Only the best. A smaller batch needs no telling. */
static void add_priced_saving(Chooser *chooser) {
    const Savings *savings = &chooser->device->savings;
    for (size_t i = 0; i < savings->each.count && !device_crash(chooser->summary); i++) {
        ChangeKind kind = savings->each.items[i].changes.items->change.kind;
        if (plan_price(&savings->each.items[i]) != PRICE_FREE && kind != CHANGE_BATCH) {
            add_saving(chooser, &savings->each.items[i]);
            return;
        }
    }
}

/* Nobody expects steps of a recording that never ran the model twice. */
static void add_steps(Chooser *chooser) {
    const DeviceSummary *summary = chooser->summary;
    const Loop *loop = chooser->device->program->main_loop;
    bool has_steps =
        summary->leaks_known || (loop && loop->kind != LOOP_PLAIN && summary->steps >= 2 &&
                                 summary->suspects.count == 0 && !device_crash(summary));
    if (has_steps && summary->leaks.count == 0) {
        add(chooser, (Finding){FINDING_STEPS, .count = summary->steps});
    }
}

static void add_incidents(Chooser *chooser, Severity severity) {
    const IncidentVec *incidents = &chooser->device->incidents;
    for (size_t i = 0; i < incidents->count; i++) {
        const Oom *oom = incidents->items[i].oom;
        if (oom_severity(oom) == severity) {
            add(chooser, (Finding){FINDING_OOM, oom->site, oom->size, (Moment)oom->event,
                                   .incident = &incidents->items[i]});
        }
    }
}

/* Whatever else gets past a leak's OOM only puts it off, and so may whatever falls short of a plan.
 * But a setting costs nothing to try against fragmentation. One setting is enough. */
bool is_alternative(const Incident *crash, const Plan *trial) {
    if (leads_with_plan(crash)) {
        return trial->setting.key && !crash->plan->setting.key &&
               crash->oom->cause == CAUSE_FRAGMENTATION;
    }
    /* These two would alter the training as well, for the sake of the evaluation. */
    if (crash->advised && plan_change(crash->advised, CHANGE_EVAL_BATCH) &&
        (plan_change(trial, CHANGE_BATCH) || plan_change(trial, CHANGE_CHUNKED_LOSS))) {
        return false;
    }
    return crash->advised && trial != crash->advised &&
           !plan_change(crash->advised, CHANGE_FIX_LEAK) &&
           !(trial->setting.key && crash->advised->setting.key);
}

static void add_alternatives(Chooser *chooser) {
    const Incident *crash =
        chooser->findings.count > 0 ? chooser->findings.items[0].incident : NULL;
    for (size_t i = 0; crash && i < crash->remedies.count; i++) {
        if (is_alternative(crash, crash->remedies.items[i])) {
            add(chooser, (Finding){FINDING_ALTERNATIVES, .incident = crash});
            return;
        }
    }
}

FindingVec findings_for(Arena *arena, const DeviceStudy *device) {
    const DeviceSummary *summary = device->summary;
    Chooser chooser = {arena, device, summary};
    add_incidents(&chooser, SEVERITY_FATAL);
    add_alternatives(&chooser);
    add_growth(&chooser, FINDING_LEAK, &summary->leaks, true);
    add_incidents(&chooser, SEVERITY_SURVIVED);
    add_peak(&chooser);
    add_free_savings(&chooser);
    add_growth(&chooser, FINDING_GARBAGE, &summary->garbage, true);
    add_growth(&chooser, FINDING_SUSPECT, &summary->suspects, true);
    find_idle_memory(arena, device, &chooser.findings);
    add_priced_saving(&chooser);
    add_growth(&chooser, FINDING_LEAK, &summary->leaks, false);
    add_incidents(&chooser, SEVERITY_PROBE);
    add_steps(&chooser);
    return chooser.findings;
}
