#include "model/summary.h"

const char *measure_name(Measure measure) {
    static const char *const names[] = {"allocated", "active", "requested", "reserved"};
    return names[measure];
}

const char *const verdict_names[] = {"limit", "fragmentation", "capacity", NULL};
const char *const basis_names[] = {"replay", "estimate", NULL};
const char *const price_names[] = {"free", "slower", "numerics", NULL};
const char *const cause_names[] = {"limit", "fragmentation", "capacity", "leak", "pile_up", NULL};
const char *const history_names[] = {"whole", "began_late", "wrapped", "none", NULL};
const char *const shortfall_names[] = {"none",    "host_only", "no_history",  "one_event",
                                       "window",  "oom",       "failed",      "went_on",
                                       "wrapped", "peak_lost", "undercounts", NULL};
const char *const stage_names[] = {"training", "evaluation", NULL};
const char *const finding_kind_names[] = {
    "oom",    "leak",    "outlier", "peak",       "garbage",      "cache", "steps", "change",
    "saving", "suspect", "waiting", "workspaces", "alternatives", "note",  NULL};

const char *cause_phrase(const Oom *oom) {
    static const char *const phrases[] = {"a limit", "fragmentation", "a full device",
                                          "a leak",  "a pile-up",     "an unknown cause"};
    return phrases[oom->cause != CAUSE_UNKNOWN ? oom->cause : cause_of_verdict(oom->verdict)];
}

const char *finding_kind_name(FindingKind kind) {
    return finding_kind_names[kind == FINDING_OF_LATER_RELEASE ? FINDING_NOTE : kind];
}

bool categories_explain_most(const NamedBytesVec *categories) {
    int64_t balance = 0;
    for (size_t i = 0; i < categories->count; i++) {
        const NamedBytes *category = &categories->items[i];
        balance +=
            category_named(category->name) == CATEGORY_UNKNOWN ? -category->bytes : category->bytes;
    }
    return balance > 0;
}

int64_t total_rate(const GrowthVec *sites) {
    int64_t rate = 0;
    for (size_t i = 0; i < sites->count; i++) {
        rate = add_checked(rate, sites->items[i].bytes_per_step);
    }
    return rate;
}

const Oom *device_crash(const DeviceSummary *device) {
    for (size_t i = device->ooms.count; i-- > 0;) {
        if (device->ooms.items[i].survived != ANSWER_YES) {
            return &device->ooms.items[i];
        }
    }
    return NULL;
}

int64_t device_whole_peak(const DeviceSummary *device) {
    const Oom *crash = device_crash(device);
    return max_i64(device->peak.bytes[MEASURE_ALLOCATED], crash ? crash->needed : 0);
}

Urgency device_urgency(const DeviceSummary *device) {
    return (Urgency){device->device, device_crash(device) != NULL,
                     device->peak.bytes[MEASURE_ALLOCATED]};
}

int urgency_order(Urgency left, Urgency right) {
    int order = ORDER(left.device == HOST_DEVICE, right.device == HOST_DEVICE);
    if (order == 0) {
        order = ORDER(right.crashed, left.crashed);
    }
    return order != 0 ? order : ORDER(right.peak, left.peak);
}

int device_urgency_order(const DeviceSummary *left, const DeviceSummary *right) {
    return urgency_order(device_urgency(left), device_urgency(right));
}
