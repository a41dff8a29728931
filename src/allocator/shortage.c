#include "allocator/shortage.h"

#include "allocator/rules.h"

int64_t bytes_needed(const Settings *settings, int64_t rounded, int64_t tail) {
    if (!settings->expandable_segments) {
        return segment_size_for(settings, rounded);
    }
    return round_up(max_i64(rounded - tail, 1), page_size(settings, is_small_block(rounded)));
}

bool is_at_limit(Shortage shortage, int64_t needed) {
    return shortage.device_free != UNKNOWN && shortage.device_free - DRIVER_SLACK >= needed;
}

/* A cap is not in the file. It is at least the most that was ever reserved, so that is assumed. */
static int64_t capacity_at(const Run *run, const Settings *settings, Shortage shortage,
                           int64_t most_so_far) {
    int64_t reserved = run_reserved(run, shortage.moment);
    int64_t needed = bytes_needed(settings, shortage.size, 0);
    if (is_at_limit(shortage, needed) || shortage.device_free == UNKNOWN) {
        return most_so_far < reserved + segment_size_for(settings, shortage.size) ? most_so_far
                                                                                  : reserved;
    }
    return reserved + min_i64(shortage.device_free, needed - 1);
}

/* Going backwards from an OOM, the limit rises wherever more had been reserved: another process may
 * have come since. */
static void add_stretch(Arena *arena, Staircase *backwards, const Staircase *reserved, size_t *step,
                        Moment first, int64_t capacity) {
    for (;; --*step) {
        Level level = reserved->items[*step];
        capacity = max_i64(capacity, level.bytes);
        VEC_PUSH(arena, backwards, (Level){(Moment)max_i64(level.moment, first), capacity});
        if (level.moment <= first) {
            return;
        }
    }
}

static NumberVec capacities_at_ooms(Arena *arena, const Run *run, const Settings *settings) {
    NumberVec capacities = {0};
    Window since = {START};
    int64_t most = 0;
    for (size_t i = 0; i < run->placement.ooms.count; i++, since.first = since.last) {
        since.last = run->placement.ooms.items[i].moment;
        most = max_i64(most, staircase_highest(&run->placement.reserved, since).bytes);
        VEC_PUSH(arena, &capacities,
                 capacity_at(run, settings, run->placement.ooms.items[i], most));
    }
    return capacities;
}

Limits limits_shown_by_ooms(Arena *arena, const Run *run, const Settings *settings) {
    Limits limits = {.device_total = NO_LIMIT};
    size_t count = run->placement.ooms.count;
    if (count == 0) {
        return limits;
    }
    Arena *scratch = arena_new(arena);
    const Shortage *ooms = run->placement.ooms.items;
    const Staircase *reserved = &run->placement.reserved;
    NumberVec capacities = capacities_at_ooms(scratch, run, settings);
    Staircase backwards = {0};
    size_t step = reserved->count - 1;
    for (size_t i = count + 1; i-- > 0;) {
        Moment first = i > 0 ? ooms[i - 1].moment + 1 : START;
        while (i < count && reserved->items[step].moment > ooms[i].moment) {
            step--;
        }
        add_stretch(scratch, &backwards, reserved, &step, first,
                    capacities.items[min_size(i, count - 1)]);
    }
    while (backwards.count > 0) {
        Level level = backwards.items[--backwards.count];
        staircase_set(arena, &limits.capacity, level.moment, level.bytes);
    }
    limits.is_cap = is_at_limit(ooms[count - 1], bytes_needed(settings, ooms[count - 1].size, 0));
    arena_free(scratch);
    return limits;
}
