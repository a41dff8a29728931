#include "load/finish.h"

static const Abilities abilities_by_origin[] = {
    [ORIGIN_ALLOCATOR] = {.allocator = true,
                          .final_blocks = true,
                          .sites = true,
                          .calling_lines = true,
                          .ooms = true},
    [ORIGIN_PROFILE_SNAPSHOT] = {.final_blocks = true,
                                 .sites = true,
                                 .calling_lines = true,
                                 .categories = true},
    [ORIGIN_PROFILE_TIMELINE] = {.categories = true},
    [ORIGIN_CHROME_TRACE] = {.sites = true, .ooms = true},
};

static bool has_times(const EventVec *events) {
    for (size_t i = 0; i < events->count; i++) {
        if (events->items[i].time_us == UNKNOWN) {
            return false;
        }
    }
    return events->count > 1 && VEC_LAST(events).time_us > events->items[0].time_us;
}

void snapshot_finish(Snapshot *snapshot) {
    snapshot->tells = abilities_by_origin[snapshot->origin];
    for (size_t i = 0; i < snapshot->devices.count; i++) {
        Device *device = &snapshot->devices.items[i];
        device->has_times = has_times(&device->events);
    }
}
