#include "findings/leaks.h"

#include "base/key_ids.h"
#include "base/ranking.h"
#include "base/text.h"
#include "workload/sampler.h"

enum {
    FEWEST_RISES = 3,
    FEWEST_RISING_FLOORS = 3,
    /* Batches of varying size rise three times in a row by chance, but hardly this often. */
    FEWEST_RISES_IN_SIZE_ALONE = 8,
};

/* The net change of one site between two samples. */
typedef struct {
    int64_t bytes;
    int64_t blocks;
    bool follows_batch; /* some of it is of a category that grows with the batch */
} Change;

typedef struct {
    KeyIds ids; /* (site, sample) */
    VEC(Change) changes;
    /* Blocks that are older than the trace, have no stack, and are freed in a later step. */
    KeyIds retired_ids; /* (size, sample) */
    NumberVec retired;
} Changes;

typedef struct {
    int64_t step;
    int64_t bytes;
} Floor;

/* One site's course through the steps. */
typedef struct {
    int64_t growth;  /* since the first sample */
    int64_t warm_up; /* the growth up to and including the first rise */
    int64_t rises;
    int64_t rises_in_blocks;
    int64_t falls;
    int64_t first_rise;
    int64_t last_rise;
    int64_t longest_pause; /* in steps, from one rise to the next */
    bool follows_batch;

    int64_t pile_bytes; /* risen since the last collection */
    int64_t pile_rises;
    int64_t collections;
    Growth largest_pile;

    /* What is left after each collection, for as long as that keeps rising. */
    int64_t rising_floors;
    Floor first_floor;
    Floor last_floor;
} Course;

static void add_change(Changes *changes, SiteId site, size_t sample, Change change) {
    uint32_t id = key_id(&changes->ids, pair_key(site, (uint32_t)sample));
    if (id == changes->changes.count) {
        VEC_PUSH(changes->ids.arena, &changes->changes, (Change){0});
    }
    changes->changes.items[id].bytes += change.bytes;
    changes->changes.items[id].blocks += change.blocks;
    changes->changes.items[id].follows_batch |= change.follows_batch;
}

static int64_t *retired_count(Changes *changes, const Request *allocation, size_t sample) {
    uint32_t id =
        key_id(&changes->retired_ids, pair_key((uint32_t)sample, (uint32_t)allocation->size));
    if (id == changes->retired.count) {
        VEC_PUSH(changes->ids.arena, &changes->retired, 0);
    }
    return &changes->retired.items[id];
}

static void count_retired(Changes *changes, const Recording *recording, Sampler sampler) {
    for (size_t i = 0; i < recording->run.workload.requests.count; i++) {
        const Request *allocation = &recording->run.workload.requests.items[i];
        if (allocation->older && allocation->stack == 0) {
            ++*retired_count(changes, allocation, sampler_find(&sampler, allocation->freed));
        }
    }
}

/* In a wrapped trace, a full cache seems to grow, since the blocks that it evicts have no site. */
static bool replaces_older_block(Changes *changes, const Request *allocation, SampleRange alive) {
    if (changes->retired.count == 0 || alive.end - alive.first < 2) {
        return false;
    }
    int64_t *count = retired_count(changes, allocation, alive.first);
    return *count > 0 && (*count)-- > 0;
}

/* Where to look for whether the growth was kept: the end, or an OOM in the last step, since its
 * handler may well free the very leak that caused it. */
static Moment horizon(const Recording *recording, Window window, Moment last_step) {
    for (Moment moment = last_step + 1;
         moment <= event_of_moment(&recording->run.workload, window.last); moment++) {
        if (recorded_event(recording, moment).action == ACTION_OOM) {
            return moment;
        }
    }
    return window.last;
}

static Changes gather_changes(Arena *arena, const Recording *recording, Window window,
                              const Attribution *attribution, const uint8_t *categories,
                              const MomentVec *steps) {
    MomentVec samples = {0};
    for (size_t i = 0; i < steps->count; i++) {
        VEC_PUSH(arena, &samples, steps->items[i]);
    }
    VEC_PUSH(arena, &samples, horizon(recording, window, VEC_LAST(steps)));
    Sampler sampler = {samples.items, samples.count, 0};
    Changes changes = {.ids = {.arena = arena}, .retired_ids = {.arena = arena}};
    count_retired(&changes, recording, sampler);
    for (size_t i = 0; i < recording->run.workload.requests.count; i++) {
        const Request *allocation = &recording->run.workload.requests.items[i];
        SampleRange alive = sampler_range(&sampler, allocation->born, allocation->freed);
        if (alive.first == alive.end) {
            continue;
        }
        SiteId site = site_of(attribution, allocation);
        bool follows_batch =
            categories[i] == CATEGORY_INPUT || categories[i] == CATEGORY_ACTIVATION;
        /* Requested sizes, because rounding makes equal tensors differ from step to step. */
        if (alive.first > 0 && !replaces_older_block(&changes, allocation, alive)) {
            add_change(&changes, site, alive.first, (Change){allocation->size, 1, follows_batch});
        }
        if (alive.end < samples.count) {
            add_change(&changes, site, alive.end, (Change){-allocation->size, -1, false});
        }
    }
    return changes;
}

static void note_collection(Course *course) {
    if (course->pile_rises >= 2) {
        course->collections++;
        if (course->pile_rises > course->largest_pile.steps) {
            course->largest_pile.steps = course->pile_rises;
            course->largest_pile.bytes_per_step = course->pile_bytes / course->pile_rises;
        }
    }
    course->pile_bytes = 0;
    course->pile_rises = 0;
}

static void note_floor(Course *course, int64_t step) {
    Floor floor = {step, course->growth};
    if (course->rising_floors == 0 || floor.bytes <= course->last_floor.bytes) {
        course->rising_floors = 0;
        course->first_floor = floor;
    }
    course->rising_floors++;
    course->last_floor = floor;
}

static bool collects_pile(const Course *course, Change change) {
    return change.blocks < 0 && -change.bytes * 2 >= course->pile_bytes;
}

static void follow(Course *course, Change change, int64_t step) {
    course->growth += change.bytes;
    course->follows_batch |= change.follows_batch;
    if (change.bytes > 0) {
        if (course->rises++ == 0) {
            course->first_rise = step;
            course->warm_up = course->growth;
        } else {
            course->longest_pause = max_i64(course->longest_pause, step - course->last_rise);
        }
        course->last_rise = step;
        if (change.blocks > 0) {
            course->rises_in_blocks++;
            course->pile_rises++;
            course->pile_bytes += change.bytes;
        }
    } else if (change.bytes < 0) {
        course->falls++;
        if (collects_pile(course, change)) {
            note_floor(course, step);
            note_collection(course);
        }
    }
}

/* The last sample is not at the same point of a step as the others, so it shows only whether the
 * pile was let go, and not any growth. */
static void follow_to_horizon(Course *course, Change change) {
    if (course->pile_rises >= FEWEST_RISES && -change.blocks >= course->pile_rises &&
        collects_pile(course, change)) {
        note_collection(course);
    }
}

static bool is_leak(const Course *course, int64_t last_step) {
    bool gains_blocks =
        course->rises_in_blocks >= FEWEST_RISES && course->falls * 3 <= course->rises;
    bool gains_size =
        course->rises >= FEWEST_RISES_IN_SIZE_ALONE && course->falls == 0 && !course->follows_batch;
    if (!(gains_blocks || gains_size) || course->collections > 0 ||
        course->growth <= course->warm_up) {
        return false;
    }
    /* A bounded cache fills for a while and then stays level. */
    return last_step - course->last_rise < 2 * course->longest_pause;
}

static void judge(Arena *arena, Growths *growths, const Course *course, Site site,
                  int64_t last_step) {
    if (is_leak(course, last_step)) {
        /* The first rise may include things made only once, so it does not count for the rate. */
        int64_t steps = course->last_rise - course->first_rise;
        int64_t rate = max_i64((course->growth - course->warm_up) / steps, 1);
        VEC_PUSH(arena, &growths->leaks, (Growth){site, rate, steps + 1});
    } else if (course->collections > 0 && course->rising_floors >= FEWEST_RISING_FLOORS &&
               !course->follows_batch) {
        int64_t steps = course->last_floor.step - course->first_floor.step;
        int64_t rate = max_i64((course->last_floor.bytes - course->first_floor.bytes) / steps, 1);
        VEC_PUSH(arena, &growths->leaks, (Growth){site, rate, steps});
    } else if (course->collections >= 2 || course->largest_pile.steps >= FEWEST_RISES) {
        Growth garbage = course->largest_pile;
        garbage.site = site;
        VEC_PUSH(arena, &growths->garbage, garbage);
    }
}

static int growth_order(const void *left, const void *right) {
    const Growth *a = left;
    const Growth *b = right;
    int order = ORDER(b->bytes_per_step, a->bytes_per_step);
    return order != 0 ? order : natural_order(a->site.text, b->site.text);
}

Growths leaks_find(Arena *arena, const Recording *recording, Window window,
                   const Attribution *attribution, const uint8_t *categories,
                   const MomentVec *steps) {
    Arena *scratch = arena_new(arena);
    Changes changes = gather_changes(scratch, recording, window, attribution, categories, steps);
    KeyedVec order = keys_in_order(scratch, &changes.ids);

    Growths growths = {0};
    for (size_t i = 0; i < order.count;) {
        SiteId site = (SiteId)(order.items[i].key >> 32);
        Course course = {0};
        for (; i < order.count && order.items[i].key >> 32 == site; i++) {
            uint32_t sample = (uint32_t)order.items[i].key;
            Change change = changes.changes.items[order.items[i].index];
            if (sample < steps->count) {
                follow(&course, change, sample);
            } else {
                follow_to_horizon(&course, change);
            }
        }
        judge(arena, &growths, &course, site_at(attribution, site), (int64_t)steps->count - 1);
    }
    arena_free(scratch);
    VEC_SORT(&growths.leaks, growth_order);
    VEC_SORT(&growths.garbage, growth_order);
    return growths;
}
