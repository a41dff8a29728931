#include "view/closeup.h"

#include "base/units.h"
#include "findings/holder_totals.h"
#include "program/stacks/site_totals.h"
#include "view/branches.h"
#include "view/outline.h"
#include "view/tensor_names.h"

#include <inttypes.h>

enum { MOST_BLOCKS = 10, LEAST_STACK_PERCENT = 5 };

/* Largest first, and the remainder last. */
static NamedBytesVec groups_of_bands(Arena *arena, const Bands *bands) {
    int64_t *sizes = NEW_ARRAY(arena, int64_t, bands->bands.count);
    for (size_t i = 0; i < bands->bands.count; i++) {
        const Band *band = &bands->bands.items[i];
        sizes[i] = band->key == NO_INDEX ? band->bytes > 0 : band->bytes;
    }
    IndexVec largest = rank_largest(arena, sizes, bands->bands.count, bands->bands.count);
    NamedBytesVec groups = {0};
    for (size_t i = 0; i < largest.count; i++) {
        const Band *band = &bands->bands.items[largest.items[i]];
        VEC_PUSH(arena, &groups, (NamedBytes){band->name, band->bytes});
    }
    return groups;
}

static const char *block_name(Arena *arena, const DeviceStudy *device, size_t index) {
    const char *name = tensor_description(arena, device, index);
    if (request_at(device->run, index)->is_amount) {
        return arena_printf(arena, "%s (a total of blocks that were not logged singly)", name);
    }
    if (!device->recording->has_addresses) {
        return name;
    }
    return arena_printf(arena, "0x%" PRIx64 " %s", block_of(device->run, index).address, name);
}

static NamedBytesVec largest_blocks(Arena *arena, const DeviceStudy *device, Moment moment) {
    const Run *run = device->run;
    Arena *scratch = arena_new(arena);
    int64_t *sizes = NEW_ARRAY(scratch, int64_t, request_count(run));
    int64_t other_count = 0;
    for (size_t i = 0; i < request_count(run); i++) {
        sizes[i] = is_allocated_at(request_at(run, i), moment) ? block_of(run, i).size : 0;
        other_count += sizes[i] > 0;
    }
    IndexVec largest = rank_largest(scratch, sizes, request_count(run), MOST_BLOCKS);
    NamedBytesVec groups = {0};
    int64_t other_bytes = run_totals(run, moment).allocated;
    for (size_t i = 0; i < largest.count; i++, other_count--) {
        uint32_t index = largest.items[i];
        VEC_PUSH(arena, &groups, (NamedBytes){block_name(arena, device, index), sizes[index]});
        other_bytes -= sizes[index];
    }
    if (other_count > 0) {
        const char *name = arena_copy_text(arena, counted(other_count, "other block").text);
        VEC_PUSH(arena, &groups, (NamedBytes){name, other_bytes});
    }
    arena_free(scratch);
    return groups;
}

static Closeup closeup_of(Arena *arena, const DeviceStudy *device, Moment moment,
                          const CloseupOptions *options) {
    const Study *study = device->study;
    Closeup closeup = {
        .event = event_of_moment(&device->run->workload, moment),
        .moment_name = moment_name(arena, device, moment),
        .totals = run_measures(device->run, moment),
        .sites = site_totals(arena, study->attribution, device->recording, moment),
        .categories = category_totals(arena, device->run, device->categories,
                                      &study->user_categories, moment),
        .modules_known = device->summary->modules_known,
        .modules = module_totals(arena, device, moment),
        .holders_known = device->summary->holders_known,
        .holders = holder_totals(arena, device, moment),
    };
    Holdings blocks = holdings_of_blocks(device);
    Bands bands = bands_new(arena, &blocks, options->group_by, moment);
    if (options->group_by == GROUP_BY_ALLOCATION) {
        closeup.groups = largest_blocks(arena, device, moment);
    } else if (options->group_by == GROUP_BY_MODULE || options->group_by == GROUP_BY_STREAM ||
               options->group_by == GROUP_BY_POOL) {
        closeup.groups = groups_of_bands(arena, &bands);
    }
    if (options->has_stacks) {
        Arena *scratch = arena_new(arena);
        FlameOptions flame = {moment, options->frames, GROUP_BY_DEFAULT};
        closeup.stacks = flame_branches(arena, flame_of_device(scratch, device, &bands, flame),
                                        LEAST_STACK_PERCENT);
        arena_free(scratch);
    }
    return closeup;
}

InputSummary summary_with_closeups(Arena *arena, const Study *study,
                                   const CloseupOptions *options) {
    DeviceViews *views = NEW_ARRAY(arena, DeviceViews, study->devices.count);
    for (size_t i = 0; i < study->devices.count; i++) {
        const DeviceStudy *device = &study->devices.items[i];
        if (device->summary->events > 0) {
            views[i].outline = outline_of(device);
        }
        Moment moment;
        const Oom *crash = device_crash(device->summary);
        At at = !options->is_wanted && crash ? (At){AT_EVENT, crash->event} : options->at;
        if ((options->is_wanted || crash) && study_moment(device, at, &moment)) {
            Closeup *closeup = NEW(arena, Closeup);
            *closeup = closeup_of(arena, device, moment, options);
            views[i].closeup = closeup;
        }
    }
    return summary_with_views(arena, study, views);
}
