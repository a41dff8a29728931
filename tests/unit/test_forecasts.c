/* The predicted curves and the named periods, held against the plainest way to work them out. */
#include "support/harness.h"

#include "load/load.h"
#include "view/forecasts.h"
#include "view/periods.h"

static const char *const examples[] = {"training", "leak", "fragmentation"};

static const DeviceStudy *example_study(Arena *arena, size_t example, EventRange range) {
    const char *path = arena_printf(arena, "../examples/snapshots/%s.pickle.gz", examples[example]);
    StudyOptions options = DEFAULT_STUDY_OPTIONS;
    options.range = range;
    const Snapshot *snapshot = load_file(arena, path, (LoadOptions){0}).snapshots.items[0];
    return study_worst_device(study_new(arena, snapshot, path, &options));
}

/* Both ends of the window, and moments up to `reach` apart. */
static MomentVec some_moments(Arena *arena, Window window, uint64_t reach) {
    MomentVec moments = {0};
    uint64_t seed = reach;
    for (Moment at = window.first; at < window.last; at += 1 + (Moment)random_below(&seed, reach)) {
        VEC_PUSH(arena, &moments, at);
    }
    VEC_PUSH(arena, &moments, window.last);
    return moments;
}

static int64_t edited_total(const Edit *edit, Moment moment) {
    const Run *run = edit->run;
    int64_t total = 0;
    for (uint32_t i = 0; i < request_count(run); i++) {
        if (request_at(run, i)->born <= moment && moment < edited_free(edit, i)) {
            total += edited_block_size(edit, i);
        }
    }
    for (size_t i = 0; i < edit->additions.count; i++) {
        Addition added = edit->additions.items[i];
        if (added.born <= moment && moment < added.freed) {
            total += added_block_size(edit, added);
        }
    }
    return total;
}

static void check_flags(const Edit *edit, const Forecasts *forecasts, size_t index) {
    const Run *run = edit->run;
    for (uint32_t i = 0; i < request_count(run); i++) {
        bool differs =
            edited_free(edit, i) != request_at(run, i)->freed || edited_factor(edit, i) != 1;
        assert_int_equal(forecasts_of_request(forecasts, i) >> index & 1, differs);
    }
}

static void check_forecast(Arena *arena, const DeviceStudy *device, const MomentVec *moments,
                           const Forecasts *forecasts, size_t index) {
    const Forecast *forecast = &forecasts->each.items[index];
    const Plan *saving = &device->savings.each.items[index];
    Edit *edit = plan_edit(arena, saving, &device->account);
    check_flags(edit, forecasts, index);
    int64_t difference = 0;
    int64_t peak = 0;
    for (size_t i = 0; i < moments->count; i++) {
        Moment moment = moments->items[i];
        difference += forecast->shifts[i];
        int64_t total = run_totals(device->run, moment).allocated + difference;
        /* What is made again counts from the next birth. */
        if (edit->additions.count == 0 ||
            (moment > START && moment < device->run->workload.end &&
             recorded_event(device->recording, moment).action == ACTION_ALLOC)) {
            assert_int_equal(total, edited_total(edit, moment));
        }
        peak = max_i64(peak, max_i64(total, forecast->highest ? forecast->highest[i] : 0));
    }
    /* After a fatal OOM a saving is that of the completed run, which these curves stop short of. */
    if (!device->completion) {
        assert_int_equal(peak, saving->peak);
    }
}

static void a_forecast_is_the_edited_run_and_peaks_where_its_saving_says(void **state) {
    const EventRange ranges[] = {ALL_EVENTS, {700, 2100}};
    const uint64_t reaches[] = {1, 5, 400};
    for (size_t i = 0; i < COUNT_OF(examples) * COUNT_OF(ranges); i++) {
        const DeviceStudy *device =
            example_study(*state, i / COUNT_OF(ranges), ranges[i % COUNT_OF(ranges)]);
        assert_true(device->savings.each.count >= 2);
        for (size_t reach = 0; reach < COUNT_OF(reaches); reach++) {
            MomentVec moments = some_moments(*state, device->window, reaches[reach]);
            Forecasts forecasts = forecasts_new(*state, device, &moments);
            for (size_t k = 0; k < device->savings.each.count; k++) {
                check_forecast(*state, device, &moments, &forecasts, k);
            }
        }
    }
}

static const Period *period_at(const PeriodVec *periods, Moment moment) {
    const Period *found = NULL;
    for (size_t i = 0; i < periods->count; i++) {
        if (window_holds(periods->items[i].moments, moment)) {
            assert_null(found);
            found = &periods->items[i];
        }
    }
    return found;
}

static void periods_name_each_moment_as_the_findings_do(void **state) {
    static const PeriodKind kinds[PHASE_NEVER] = {
        [PHASE_SETUP] = PERIOD_SETUP,         [PHASE_DATA] = PERIOD_DATA,
        [PHASE_FORWARD] = PERIOD_FORWARD,     [PHASE_BACKWARD] = PERIOD_BACKWARD,
        [PHASE_OPTIMIZER] = PERIOD_OPTIMIZER, [PHASE_ZERO_GRAD] = PERIOD_ZERO_GRAD};
    for (size_t example = 0; example < COUNT_OF(examples); example++) {
        const DeviceStudy *device = example_study(*state, example, ALL_EVENTS);
        PeriodVec steps = step_periods(*state, device);
        PeriodVec phases = phase_periods(*state, device);
        assert_int_equal(steps.count, device->summary->steps);
        for (Moment moment = 0; moment <= study_last_event(device); moment++) {
            const Period *step = period_at(&steps, moment);
            assert_int_equal(step ? (int64_t)step->number : UNKNOWN,
                             step_of_moment(device->program, moment));
            Phase phase = phase_of_moment(device->program, moment);
            const Period *period = period_at(&phases, moment);
            assert_true(phase == PHASE_OTHER || (period && period->kind == kinds[phase]));
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_forecast_is_the_edited_run_and_peaks_where_its_saving_says),
        TEST(periods_name_each_moment_as_the_findings_do),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
