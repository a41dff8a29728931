#include "analysis/fleet.h"

#include "analysis/prose.h"
#include "analysis/site_match.h"
#include "base/ranking.h"
#include "base/units.h"

#include <string.h>

/* A peak within this share of the median's is no outlier. */
enum {
    USUAL_SPREAD_PERCENT = 2
};

bool is_set_aside(const InputSummary *input, const DeviceSummary *device) {
    return device->device == HOST_DEVICE && input->devices.count > 1;
}

static size_t shared_folder_length(const InputSummaryVec *inputs) {
    const char *first = inputs->items[0].path;
    size_t length = strlen(first);
    for (size_t i = 1; i < inputs->count; i++) {
        size_t shared = 0;
        while (shared < length && inputs->items[i].path[shared] == first[shared]) {
            shared++;
        }
        length = shared;
    }
    while (length > 0 && first[length - 1] != '/') {
        length--;
    }
    return length;
}

static void add_members(Arena *arena, Fleet *fleet) {
    size_t prefix = shared_folder_length(&fleet->inputs);
    for (size_t i = 0; i < fleet->inputs.count; i++) {
        const InputSummary *input = &fleet->inputs.items[i];
        for (size_t j = 0; j < input->devices.count; j++) {
            const DeviceSummary *device = &input->devices.items[j];
            const char *name = input->path + prefix;
            if (fleet->inputs.count == 1) {
                name = device_name(arena, device->device);
            } else if (input->devices.count > 1) {
                name = arena_printf(arena, "%s, %s", name, device_name(arena, device->device));
            }
            VEC_PUSH(arena, &fleet->members,
                     (Member){i, input, device, input->path + prefix, name});
        }
    }
}

static const Member *find_median(Arena *arena, const Fleet *fleet) {
    KeyedVec by_peak = {0};
    for (uint32_t i = 0; i < fleet->members.count; i++) {
        const Member *member = &fleet->members.items[i];
        if (member->device->device != HOST_DEVICE) {
            VEC_PUSH(arena, &by_peak, (Keyed){(uint64_t)member_peak(member), i});
        }
    }
    keyed_sort(arena, &by_peak);
    return by_peak.count < 2 ? NULL
                             : &fleet->members.items[by_peak.items[(by_peak.count - 1) / 2].index];
}

static Finding compare_with_median(Arena *arena, const Fleet *fleet) {
    const Member *worst = fleet->worst;
    int64_t gpus = 0;
    int64_t with_oom = 0;
    int64_t with_leak = 0;
    for (size_t i = 0; i < fleet->members.count; i++) {
        const DeviceSummary *device = fleet->members.items[i].device;
        gpus += device->device != HOST_DEVICE;
        with_oom += device->ooms.count > 0;
        with_leak += device->leaks.count > 0;
    }
    int64_t median = member_peak(fleet->median);
    int64_t excess = member_peak(worst) - median;
    bool stands_out = excess > median / 100 * USUAL_SPREAD_PERCENT;
    Finding finding = {.kind = FINDING_OUTLIER};
    if (with_oom > 0) {
        finding.text = arena_printf(
            arena, "%s of %s ran out of memory%s %s, with a peak of %s against a median of %s.",
            count_text(with_oom).text, counted(gpus, "device").text,
            with_oom > 1 ? "; the fullest is" : ":", worst->name,
            size_text(member_peak(worst)).text, size_text(median).text);
    } else if (stands_out) {
        finding.text = arena_printf(
            arena, "The highest peak of %s is on %s: %s, which is %s above the median.",
            counted(gpus, "device").text, worst->name, size_text(member_peak(worst)).text,
            size_text(excess).text);
    } else {
        finding.text = arena_printf(
            arena, "None of the %s stands out: the highest peak, %s, is within %d%% of the median.",
            counted(gpus, "device").text, size_text(member_peak(worst)).text, USUAL_SPREAD_PERCENT);
    }
    if (stands_out) {
        SiteChangeVec changes =
            site_changes_between(arena, &fleet->median->device->sites, &worst->device->sites);
        ADD_EVIDENCE(arena, &finding, "Compared with the median, %s, it holds more in %s.",
                     fleet->median->name, top_changes_phrase(arena, &changes, 1));
    }
    if (with_leak > 0) {
        ADD_EVIDENCE(arena, &finding, "Memory leaks on %s.", counted(with_leak, "device").text);
    }
    return finding;
}

Fleet *fleet_new(Arena *arena, InputSummaryVec inputs) {
    Fleet *fleet = NEW(arena, Fleet);
    fleet->inputs = inputs;
    if (inputs.count > 0) {
        add_members(arena, fleet);
    }
    for (size_t i = 0; i < fleet->members.count; i++) {
        const Member *member = &fleet->members.items[i];
        if (!fleet->worst || device_urgency_order(member->device, fleet->worst->device) < 0) {
            fleet->worst = member;
        }
    }
    fleet->median = find_median(arena, fleet);
    if (fleet->median) {
        fleet->finding = compare_with_median(arena, fleet);
    }
    return fleet;
}

Fleet *fleet_of_one(Arena *arena, const InputSummary *input) {
    InputSummaryVec inputs = {0};
    VEC_PUSH(arena, &inputs, *input);
    return fleet_new(arena, inputs);
}
