#include "view/holdings.h"

#include "program/stacks/site_totals.h"

Holdings holdings_of_blocks(const DeviceStudy *device) {
    return (Holdings){device, SUBJECT_BLOCKS, request_count(device->run)};
}

static Staircase never_freed_total(Arena *arena, const Run *run) {
    Staircase total = {0};
    staircase_set(arena, &total, START, 0);
    for (size_t i = 0; i < run->edges.count; i++) {
        uint32_t index = edge_request(run->edges.items[i]);
        if (request_at(run, index)->freed == NEVER) {
            int64_t bytes = VEC_LAST(&total).bytes + block_of(run, index).size;
            staircase_set(arena, &total, request_at(run, index)->born, bytes);
        }
    }
    return total;
}

Holdings holdings_new(Arena *arena, const DeviceStudy *device, Subject subject) {
    const Run *run = device->run;
    if (subject == SUBJECT_SEGMENTS) {
        return (Holdings){device, subject, run->placement.spans.count, run->placement.reserved};
    }
    if (subject == SUBJECT_NEVER_FREED) {
        return (Holdings){device, subject, request_count(run), never_freed_total(arena, run)};
    }
    return holdings_of_blocks(device);
}

SiteId holding_site(const Holdings *holdings, size_t index) {
    const DeviceStudy *device = holdings->device;
    const Attribution *attribution = device->study->attribution;
    if (holdings->subject != SUBJECT_SEGMENTS) {
        return site_of(attribution, request_at(device->run, index));
    }
    Moment born = device->run->placement.spans.items[index].born;
    return born == START
               ? SITE_OLDER
               : attribution->site_of_stack[recorded_event(device->recording, born).stack];
}

int64_t holdings_total(const Holdings *holdings, Moment moment) {
    return holdings->subject == SUBJECT_BLOCKS ? run_totals(holdings->device->run, moment).allocated
                                               : staircase_at(&holdings->total, moment);
}

Level holdings_highest(const Holdings *holdings, Window window) {
    return holdings->subject == SUBJECT_BLOCKS ? run_highest(holdings->device->run, window)
                                               : staircase_highest(&holdings->total, window);
}

const char *holdings_moment_name(Arena *arena, const Holdings *holdings, Moment moment) {
    Level peak = holdings_highest(holdings, holdings->device->window);
    return moment_name_beside(arena, holdings->device, moment, peak.moment);
}

SiteTotalVec holdings_by_site(Arena *arena, const Holdings *holdings, Moment moment) {
    SiteTally tally = site_tally_new(arena, holdings->device->study->attribution);
    for (size_t i = 0; i < holdings->count; i++) {
        Holding holding = holding_at(holdings, i);
        if (is_held_at(holding, moment)) {
            site_tally_add(&tally, holding_site(holdings, i), holding.size);
        }
    }
    return site_tally_finish(&tally);
}
