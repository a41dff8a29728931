#include "compare/fleet.h"

#include "base/ranking.h"
#include "base/text.h"
#include "base/units.h"
#include "compare/site_match.h"
#include "findings/prose.h"

#include <string.h>

/* A peak within this share of the median's is no outlier. */
enum { USUAL_SPREAD_PERCENT = 2, FEWEST_PEERS_IN_A_FOLDER = 3 };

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
                     (Member){i, input, device, input->path + prefix, name, NULL});
        }
    }
}

static const Member *median_of(const Fleet *fleet, const IndexVec *by_peak) {
    return &fleet->members.items[by_peak->items[(by_peak->count - 1) / 2]];
}

/* Ranks are compared within their folder, since folders often hold dumps of different iterations.
 */
static void find_medians(Arena *arena, Fleet *fleet) {
    KeyedVec by_peak = {0};
    for (uint32_t i = 0; i < fleet->members.count; i++) {
        const Member *member = &fleet->members.items[i];
        if (member->device->device != HOST_DEVICE) {
            VEC_PUSH(arena, &by_peak, (Keyed){(uint64_t)member_peak(member), i});
        }
    }
    keyed_sort(arena, &by_peak);
    Interner folders = {.arena = arena};
    IndexVec *peers = NEW_ARRAY(arena, IndexVec, by_peak.count);
    IndexVec all = {0};
    for (size_t i = 0; i < by_peak.count; i++) {
        const char *path = fleet->members.items[by_peak.items[i].index].input->path;
        IndexVec *in_folder = &peers[intern(&folders, path, (size_t)(path_tail(path, 1) - path))];
        VEC_PUSH(arena, in_folder, by_peak.items[i].index);
        VEC_PUSH(arena, &all, by_peak.items[i].index);
    }
    fleet->has_peers = all.count > 1;
    for (size_t folder = 0; folder < interner_count(&folders) && fleet->has_peers; folder++) {
        const Member *median = median_of(
            fleet, peers[folder].count >= FEWEST_PEERS_IN_A_FOLDER ? &peers[folder] : &all);
        for (size_t i = 0; i < peers[folder].count; i++) {
            fleet->members.items[peers[folder].items[i]].median = median;
        }
    }
}

/* +1 if the member's peak is well above its median, -1 if well below, and otherwise 0. */
static int deviation(const Member *member) {
    int64_t spread = member->median ? member_peak(member->median) / 100 * USUAL_SPREAD_PERCENT : 0;
    int64_t excess = member->median ? member_excess(member) : 0;
    return (excess > spread) - (excess < -spread);
}

/* The member that is furthest from its median in one direction, or NULL if none stands out. */
static const Member *find_outlier(const Fleet *fleet, int direction) {
    const Member *outlier = NULL;
    for (size_t i = 0; i < fleet->members.count; i++) {
        const Member *member = &fleet->members.items[i];
        if (deviation(member) == direction &&
            (!outlier || member_excess(member) * direction > member_excess(outlier) * direction)) {
            outlier = member;
        }
    }
    return outlier;
}

static void explain_difference(Arena *arena, const Member *member, Statement *finding) {
    int direction = deviation(member);
    SiteChangeVec changes =
        site_changes_between(arena, &member->median->device->sites, &member->device->sites);
    const char *sites = direction == 0 ? "" : top_changes_phrase(arena, &changes, direction);
    if (*sites) {
        ADD_EVIDENCE(arena, finding, "Compared with the median, %s, it holds %s in %s.",
                     member->median->name, direction > 0 ? "more" : "less", sites);
    }
}

static Statement compare_with_medians(Arena *arena, const Fleet *fleet) {
    int64_t gpus = 0;
    int64_t with_oom = 0;
    int64_t with_leak = 0;
    for (size_t i = 0; i < fleet->members.count; i++) {
        const DeviceSummary *device = fleet->members.items[i].device;
        if (device->device != HOST_DEVICE) {
            gpus++;
            with_oom += device->ooms.count > 0;
            with_leak += device->leaks.count > 0;
        }
    }
    const Member *subject = with_oom > 0 ? fleet->worst : find_outlier(fleet, 1);
    subject = subject ? subject : find_outlier(fleet, -1);
    Statement finding = {.kind = FINDING_OUTLIER};
    if (!subject) {
        finding.text = arena_printf(
            arena, "None of the %s stands out: each peak is within %d%% of the median.",
            counted(gpus, "device").text, USUAL_SPREAD_PERCENT);
    } else {
        const char *opening =
            with_oom > 0 ? arena_printf(arena, "%s of %s ran out of memory%s",
                                        count_text(with_oom).text, counted(gpus, "device").text,
                                        with_oom > 1 ? "; the fullest is" : ":")
                         : arena_printf(arena, "Of %s, the one that stands out is",
                                        counted(gpus, "device").text);
        finding.text = arena_printf(arena, "%s %s, with a peak of %s against a median of %s.",
                                    opening, subject->name, size_text(member_peak(subject)).text,
                                    size_text(member_peak(subject->median)).text);
        explain_difference(arena, subject, &finding);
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
    find_medians(arena, fleet);
    if (fleet->has_peers) {
        fleet->finding = compare_with_medians(arena, fleet);
    }
    return fleet;
}

Fleet *fleet_of_one(Arena *arena, const InputSummary *input) {
    InputSummaryVec inputs = {0};
    VEC_PUSH(arena, &inputs, *input);
    return fleet_new(arena, inputs);
}
