#include "compare/fleet.h"

#include "base/ranking.h"
#include "base/text.h"
#include "model/coverage.h"

#include <string.h>

enum { FEWEST_PEERS_IN_A_FOLDER = 3 };

bool is_set_aside(const InputSummary *input, const DeviceSummary *device) {
    return device->device == HOST_DEVICE && input->devices.count > 1;
}

const DeviceSummary *device_numbered(const InputSummary *input, int number) {
    for (size_t i = 0; i < input->devices.count; i++) {
        if (input->devices.items[i].device == number) {
            return &input->devices.items[i];
        }
    }
    return NULL;
}

bool member_is_comparable(const Member *member) {
    Shortfall shortfall = member->device->coverage.shortfall;
    return shortfall != SHORTFALL_NO_HISTORY && shortfall != SHORTFALL_ONE_EVENT &&
           shortfall != SHORTFALL_WINDOW && shortfall != SHORTFALL_CRASH;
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
    for (size_t i = 0; i < fleet->inputs.count; i++) {
        const InputSummary *input = &fleet->inputs.items[i];
        for (size_t j = 0; j < input->devices.count; j++) {
            const DeviceSummary *device = &input->devices.items[j];
            const char *name = short_path_of(fleet, i);
            if (fleet->inputs.count == 1) {
                name = device_name(arena, device->device);
            } else if (input->devices.count > 1) {
                name = arena_printf(arena, "%s, %s", name, device_name(arena, device->device));
            }
            VEC_PUSH(arena, &fleet->members,
                     (Member){i, input, device, short_path_of(fleet, i), name});
        }
    }
}

/* A rank that crashed early must not drag the median down, so true peaks are preferred. */
static const IndexVec *peers_among(Arena *arena, const Fleet *fleet, const IndexVec *by_peak) {
    IndexVec *peers = NEW(arena, IndexVec);
    for (size_t i = 0; i < by_peak->count; i++) {
        if (member_is_comparable(&fleet->members.items[by_peak->items[i]])) {
            VEC_PUSH(arena, peers, by_peak->items[i]);
        }
    }
    if (peers->count == 0) {
        *peers = *by_peak;
    }
    return peers;
}

/* Ranks are compared within their folder, since folders often hold dumps of different iterations.
 */
static void find_peers(Arena *arena, Fleet *fleet) {
    KeyedVec by_peak = {0};
    for (uint32_t i = 0; i < fleet->members.count; i++) {
        const Member *member = &fleet->members.items[i];
        if (member->device->device != HOST_DEVICE) {
            VEC_PUSH(arena, &by_peak, (Keyed){(uint64_t)member_peak(member), i});
        }
    }
    keyed_sort(arena, &by_peak);
    Interner folders = {.arena = arena};
    IndexVec *by_folder = NEW_ARRAY(arena, IndexVec, by_peak.count);
    IndexVec all = {0};
    for (size_t i = 0; i < by_peak.count; i++) {
        const char *path = fleet->members.items[by_peak.items[i].index].input->path;
        IndexVec *in_folder =
            &by_folder[intern(&folders, path, (size_t)(path_tail(path, 1) - path))];
        VEC_PUSH(arena, in_folder, by_peak.items[i].index);
        VEC_PUSH(arena, &all, by_peak.items[i].index);
    }
    fleet->has_peers = all.count > 1;
    const IndexVec *everyone = peers_among(arena, fleet, &all);
    for (size_t folder = 0; folder < interner_count(&folders) && fleet->has_peers; folder++) {
        const IndexVec *in_folder = &by_folder[folder];
        const IndexVec *peers = in_folder->count >= FEWEST_PEERS_IN_A_FOLDER
                                    ? peers_among(arena, fleet, in_folder)
                                    : everyone;
        for (size_t i = 0; i < in_folder->count; i++) {
            Member *member = &fleet->members.items[in_folder->items[i]];
            member->peers = peers;
            member->median = &fleet->members.items[peers->items[(peers->count - 1) / 2]];
        }
    }
}

Fleet *fleet_new(Arena *arena, InputSummaryVec inputs) {
    Fleet *fleet = NEW(arena, Fleet);
    fleet->inputs = inputs;
    if (inputs.count > 0) {
        fleet->shared_folder_length = shared_folder_length(&inputs);
        add_members(arena, fleet);
    }
    for (size_t i = 0; i < fleet->members.count; i++) {
        const Member *member = &fleet->members.items[i];
        if (!fleet->worst || device_urgency_order(member->device, fleet->worst->device) < 0) {
            fleet->worst = member;
        }
    }
    find_peers(arena, fleet);
    return fleet;
}

Fleet *fleet_of_one(Arena *arena, const InputSummary *input) {
    InputSummaryVec inputs = {0};
    VEC_PUSH(arena, &inputs, *input);
    return fleet_new(arena, inputs);
}
