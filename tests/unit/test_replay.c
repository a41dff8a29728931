/* The replay against an independent allocator, at every event of many random runs. */
#include "support/harness.h"

#include "render/text/finding_words.h"
#include "support/random_run.h"
#include "view/excerpt.h"
#include "workload/layout.h"

enum { SEEDS = 60, OPERATIONS = 500 };

static const DeviceStudy *study_run(Arena *arena, const RandomRun *run) {
    return study_worst_device(worded_study(arena, run->snapshot, "run", &DEFAULT_STUDY_OPTIONS));
}

static void assert_state(Measures got, const TrueState *wanted) {
    for (Measure measure = 0; measure < MEASURE_COUNT; measure++) {
        assert_int_equal(got.bytes[measure], wanted->measures.bytes[measure]);
    }
}

static void a_whole_trace_is_exact_at_every_event(void **state) {
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        RandomRun run = random_run(*state, seed, seed % 2, OPERATIONS);
        const Recording *recording = study_run(*state, &run)->recording;
        assert_int_equal(recording->gaps.contradictions, 0);
        assert_int_equal(run_measures(&recording->run, START).bytes[MEASURE_RESERVED], 0);
        for (Moment event = 0; event < recording->run.workload.end; event++) {
            assert_state(run_measures(&recording->run, event), &run.states.items[event]);
        }
    }
}

static int64_t uncertain_blocks(const Run *run, Moment moment) {
    int64_t count = 0;
    for (size_t i = 0; i < request_count(run); i++) {
        const Request *block = request_at(run, i);
        count += block->older && block->released != NEVER && block_of(run, i).size > MIB &&
                 is_active_at(block, moment);
    }
    return count;
}

/* Only a large block that is older than the trace and freed in it may be off, by up to 1 MiB. */
static void a_wrapped_trace_recovers_its_start(void **state) {
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        RandomRun run = random_run(*state, seed, seed % 2, OPERATIONS);
        Trace *events = &run.snapshot->devices.items[0].events;
        size_t lost = 1 + random_below(&(uint64_t){seed}, events->count - 1);
        events->stored += lost;
        events->count -= lost;
        const Recording *recording = study_run(*state, &run)->recording;
        assert_int_equal(recording->gaps.contradictions, 0);
        for (Moment moment = START; moment < recording->run.workload.end; moment++) {
            Measures got = run_measures(&recording->run, moment);
            const int64_t *wanted = run.states.items[(int64_t)lost + moment].measures.bytes;
            int64_t slack = seed % 2 ? 0 : uncertain_blocks(&recording->run, moment) * MIB;
            assert_int_equal(got.bytes[MEASURE_RESERVED], wanted[MEASURE_RESERVED]);
            assert_int_equal(got.bytes[MEASURE_REQUESTED], wanted[MEASURE_REQUESTED]);
            assert_in_range(wanted[MEASURE_ACTIVE] - got.bytes[MEASURE_ACTIVE], 0, slack);
            assert_in_range(wanted[MEASURE_ALLOCATED] - got.bytes[MEASURE_ALLOCATED], 0, slack);
        }
    }
}

static void the_end_is_exact_whatever_the_trace_lacks(void **state) {
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        RandomRun run = random_run(*state, seed, seed % 2, OPERATIONS);
        Trace *events = &run.snapshot->devices.items[0].events;
        uint64_t dropping = seed;
        size_t kept = 0;
        for (size_t i = 0; i < events->count; i++) {
            if (random_below(&dropping, 10) > 0) {
                events->stored[kept++] = events->stored[i];
            }
        }
        events->count = kept;
        const DeviceStudy *device = study_run(*state, &run);
        assert_state(device->summary->end, &VEC_LAST(&run.states));
        assert_true(device->study->summary.warnings.count > 0);
    }
}

static void layouts_and_ooms_find_the_true_holes(void **state) {
    size_t checked = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        RandomRun run = random_run(*state, seed, seed % 2, OPERATIONS);
        const DeviceStudy *device = study_run(*state, &run);
        for (size_t i = 0; i < device->summary->ooms.count; i++, checked++) {
            const Oom *oom = &device->summary->ooms.items[i];
            const TrueState *wanted = &run.states.items[oom->event];
            const int64_t *bytes = wanted->measures.bytes;
            Usage usage = layout_at(*state, device->run, (Moment)oom->event).usage;
            assert_int_equal(oom->largest_free_block, wanted->largest_hole);
            assert_int_equal(oom->cached_free, bytes[MEASURE_RESERVED] - bytes[MEASURE_ACTIVE]);
            assert_int_equal(usage.largest_free, wanted->largest_hole);
            assert_int_equal(usage.used + usage.rounding, bytes[MEASURE_ALLOCATED]);
            assert_int_equal(usage.used + usage.rounding + usage.pending + usage.free,
                             bytes[MEASURE_RESERVED]);
        }
    }
    assert_true(checked > SEEDS);
}

static void thinning_keeps_the_peak_and_bands_add_up(void **state) {
    RandomRun run = random_run(*state, 7, false, 6000);
    const DeviceStudy *device = study_run(*state, &run);
    Holdings blocks = holdings_of_blocks(device);
    const Axis *axis = axis_new(*state, &blocks, true);
    assert_true(device->run->workload.end > 3 * TIMELINE_COLUMNS);
    for (Grouping grouping = 0; grouping < BAND_GROUPINGS; grouping++) {
        Bands bands = bands_new(*state, &blocks, grouping, device->peak_moment);
        const Series *series = timeline_bands(*state, axis, &bands);
        int64_t highest = 0;
        for (size_t column = 0; column < TIMELINE_COLUMNS; column++) {
            int64_t total = 0;
            for (size_t band = 0; band < bands.bands.count; band++) {
                total += series[band].bytes[column];
            }
            assert_int_equal(total, run_totals(device->run, axis->samples[column]).allocated);
            highest = max_i64(highest, total);
        }
        assert_int_equal(highest, device->summary->peak.bytes[MEASURE_ALLOCATED]);
    }
}

static void an_excerpt_keeps_all_that_is_live_at_the_peak(void **state) {
    RandomRun run = random_run(*state, 11, false, 6000);
    const DeviceStudy *device = study_run(*state, &run);
    Holdings blocks = holdings_of_blocks(device);
    Bands bands[BAND_GROUPINGS];
    for (Grouping grouping = 0; grouping < BAND_GROUPINGS; grouping++) {
        bands[grouping] = bands_new(*state, &blocks, grouping, device->peak_moment);
    }
    Excerpt excerpt = excerpt_new(*state, device, bands, axis_new(*state, &blocks, true),
                                  device->peak_moment, 1000);
    int64_t kept = 0;
    for (size_t i = 0; i < excerpt.allocations.count; i++) {
        Holding block = holding_at(&blocks, excerpt.allocations.items[i]);
        kept += is_held_at(block, device->peak_moment) ? block.size : 0;
    }
    assert_true(excerpt.merged.allocations > 0);
    assert_int_equal(kept, device->summary->peak.bytes[MEASURE_ALLOCATED]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_whole_trace_is_exact_at_every_event),
        TEST(a_wrapped_trace_recovers_its_start),
        TEST(the_end_is_exact_whatever_the_trace_lacks),
        TEST(layouts_and_ooms_find_the_true_holes),
        TEST(thinning_keeps_the_peak_and_bands_add_up),
        TEST(an_excerpt_keeps_all_that_is_live_at_the_peak),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
