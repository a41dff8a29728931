/* What the timeline and a page's data make of a run. */
#include "support/harness.h"

#include "support/random_run.h"
#include "view/excerpt.h"

enum { TICK_US = 10 };

typedef struct {
    Moment after;
    int64_t length_us;
} Wait;

/* A run whose events are TICK_US apart, but for the waits. */
static const DeviceStudy *study_with_waits(Arena *arena, int operations, const Wait *waits,
                                           size_t count) {
    Snapshot *snapshot = random_run(arena, 11, false, operations).snapshot;
    Trace *events = &snapshot->devices.items[0].events;
    int64_t time_us = 0;
    for (size_t event = 0; event < events->count; event++) {
        events->stored[event].time_us = time_us;
        time_us += TICK_US;
        for (size_t i = 0; i < count; i++) {
            time_us += (size_t)waits[i].after == event ? waits[i].length_us : 0;
        }
    }
    snapshot->devices.items[0].has_times = true;
    StudyOptions options = DEFAULT_STUDY_OPTIONS;
    options.figures_only = true;
    return study_worst_device(study_new(arena, snapshot, "run", &options));
}

static const Axis *time_axis(Arena *arena, const DeviceStudy *device) {
    Holdings blocks = holdings_of_blocks(device);
    return axis_new(arena, &blocks, true);
}

static size_t pause_count(Arena *arena, const Wait *waits, size_t count) {
    return time_axis(arena, study_with_waits(arena, 2000, waits, count))->clock.pauses.count;
}

static void long_waits_take_little_of_the_axis(void **state) {
    const Wait waits[] = {{100, 39000000}, {1500, 2000000}};
    const DeviceStudy *device = study_with_waits(*state, 2000, waits, COUNT_OF(waits));
    const Axis *axis = time_axis(*state, device);
    assert_int_equal(axis->clock.pauses.count, 2);
    for (size_t i = 0; i < COUNT_OF(waits); i++) {
        assert_int_equal(axis->clock.pauses.items[i].moment, waits[i].after);
        double width = axis_column_of_moment(axis, waits[i].after + 1) -
                       axis_column_of_moment(axis, waits[i].after);
        assert_true(width > 15 && width < 25);
    }
    for (Moment event = 1; event < device->run->workload.end; event++) {
        assert_true(axis_column_of_moment(axis, event) > axis_column_of_moment(axis, event - 1));
    }
}

static void ordinary_waits_keep_their_length(void **state) {
    assert_int_equal(pause_count(*state, NULL, 0), 0);
    assert_int_equal(pause_count(*state, &(Wait){100, 8000}, 1), 0);
    Wait one_in_each_step[40];
    for (size_t i = 0; i < COUNT_OF(one_in_each_step); i++) {
        one_in_each_step[i] = (Wait){(Moment)i * 40, 1000000};
    }
    assert_int_equal(pause_count(*state, one_in_each_step, COUNT_OF(one_in_each_step)), 0);
}

static void a_clock_that_jumps_back_gives_no_pauses(void **state) {
    const Wait waits[] = {{100, -5000000}, {101, 5000000}, {900, 9000000}};
    assert_int_equal(pause_count(*state, waits, COUNT_OF(waits)), 0);
}

/* By site: what the excerpt says is allocated at a moment, less what truly is. */
static int64_t *site_errors(Arena *arena, const DeviceStudy *device, const Excerpt *excerpt,
                            Moment moment) {
    const Attribution *attribution = device->study->attribution;
    int64_t *errors = NEW_ARRAY(arena, int64_t, attribution->sites.count);
    for (uint32_t i = 0; i < request_count(device->run); i++) {
        const Request *request = request_at(device->run, i);
        if (is_allocated_at(request, moment) && excerpt_row(excerpt, i) == NO_INDEX) {
            errors[site_of(attribution, request)] -= block_of(device->run, i).size;
        }
    }
    const Moment *checkpoints = excerpt->checkpoints.items;
    for (size_t i = 0; i < excerpt->merged.bundles.count; i++) {
        const Bundle *bundle = &excerpt->merged.bundles.items[i];
        if (checkpoints[bundle->first] <= moment &&
            (bundle->end == excerpt->checkpoints.count || moment < checkpoints[bundle->end])) {
            errors[excerpt->merged.families.items[bundle->family].likeness.site] += bundle->bytes;
        }
    }
    return errors;
}

static Excerpt excerpt_within(Arena *arena, const DeviceStudy *device, size_t limit) {
    const Axis *axis = time_axis(arena, device);
    const Bands *bands = bands_of_each_grouping(arena, &axis->holdings, device->peak_moment);
    return excerpt_new(arena, device, bands, axis, device->peak_moment, limit);
}

static void a_merged_excerpt_is_exact_by_site_wherever_it_stops(void **state) {
    const DeviceStudy *device = study_with_waits(*state, 12000, NULL, 0);
    Excerpt excerpt = excerpt_within(*state, device, request_count(device->run) - 1);
    assert_true(excerpt.merged.bundles.count > 100 && !excerpt.merged.is_partial);
    int64_t counted = (int64_t)excerpt.allocations.count;
    for (size_t i = 0; i < excerpt.merged.families.count; i++) {
        counted += excerpt.merged.families.items[i].count;
    }
    assert_int_equal(counted, request_count(device->run));
    for (size_t stop = 0; stop < excerpt.moments.count; stop++) {
        assert_true(stop == 0 || excerpt.moments.items[stop - 1] < excerpt.moments.items[stop]);
        const int64_t *errors = site_errors(*state, device, &excerpt, excerpt.moments.items[stop]);
        for (size_t site = 0; site < device->study->attribution->sites.count; site++) {
            assert_int_equal(errors[site], 0);
        }
    }
}

static void an_excerpt_keeps_to_any_limit_and_owns_up(void **state) {
    const DeviceStudy *device = study_with_waits(*state, 6000, NULL, 0);
    for (size_t limit = 16; limit <= 512; limit *= 2) {
        Excerpt excerpt = excerpt_within(*state, device, limit);
        assert_true(excerpt.allocations.count <= limit && excerpt.spans.count <= limit);
        assert_true(excerpt.merged.bundles.count <= limit && excerpt.merged.is_partial);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(long_waits_take_little_of_the_axis),
        TEST(ordinary_waits_keep_their_length),
        TEST(a_clock_that_jumps_back_gives_no_pauses),
        TEST(a_merged_excerpt_is_exact_by_site_wherever_it_stops),
        TEST(an_excerpt_keeps_to_any_limit_and_owns_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
