#include "view/forecasts.h"

#include "base/parallel.h"
#include "changes/edit/evaluator.h"
#include "findings/incidents.h"
#include "workload/sampler.h"

_Static_assert(MOST_SAVINGS + 2 <= 8 * sizeof(ForecastSet), "each forecast needs a bit");

/* What the threads share. Each fills in one forecast, and its flags. */
typedef struct {
    const DeviceStudy *device;
    Evaluator evaluator;
    Sampler moments;
    Forecasts forecasts;
    bool *revises[8 * sizeof(ForecastSet)]; /* by forecast, then by request */
} Forecasting;

typedef struct {
    const Evaluator *evaluator;
    const Edit *edit;
    Sampler moments;
    int64_t *shifts;
    bool *revises;
} Forecaster;

const Plan *remedy_against_oom(const DeviceStudy *device) {
    const Finding *first = device->findings.items;
    const Plan *trial =
        device->findings.count > 0 && first->kind == FINDING_OOM ? first->incident->advised : NULL;
    const Incident *crash = fatal_incident(device);
    trial = crash && leads_with_plan(crash) ? crash->plan : trial;
    return trial && trial->changes.count > 0 ? trial : NULL;
}

/* Whether any of the moments sees a lifetime. On a merged page, few do. */
static inline bool is_seen(Sampler *moments, Moment born, Moment freed) {
    moments->hint = sampler_find(moments, born);
    return moments->hint < moments->count && moments->moments[moments->hint] < freed;
}

static void add_lifetime(Forecaster *forecaster, Moment born, Moment freed, int64_t bytes) {
    SampleRange seen = sampler_range(&forecaster->moments, born, freed);
    forecaster->shifts[seen.first] += bytes;
    forecaster->shifts[seen.end] -= bytes;
}

static inline void revise(Forecaster *forecaster, uint32_t index) {
    const Run *run = forecaster->evaluator->run;
    const Request *request = request_at(run, index);
    forecaster->revises[index] = true;
    if (is_seen(&forecaster->moments, request->born, request->freed)) {
        add_lifetime(forecaster, request->born, request->freed, -block_of(run, index).size);
        add_lifetime(forecaster, request->born, edited_free(forecaster->edit, index),
                     edited_block_size(forecaster->edit, index));
    }
}

/* It counts from when the evaluator first sees it, so that both find the same peak. */
static void add_block(Forecaster *forecaster, Addition added) {
    if (!is_seen(&forecaster->moments, added.born, added.freed)) {
        return;
    }
    const Edit *edit = forecaster->edit;
    Moment born = evaluator_next_look(forecaster->evaluator, added.born);
    if (born < added.freed) {
        add_lifetime(forecaster, born, added.freed, added_block_size(edit, added));
    }
}

static void find_shifts(Forecaster *forecaster) {
    const Edit *edit = forecaster->edit;
    for (uint32_t i = 0; i < request_count(edit->run); i++) {
        if (edit_touches(edit, i)) {
            revise(forecaster, i);
        }
    }
    for (size_t i = 0; i < edit->additions.count; i++) {
        add_block(forecaster, edit->additions.items[i]);
    }
}

static void fill_forecast(void *context, size_t index, Arena *arena) {
    Forecasting *forecasting = context;
    Forecast *forecast = &forecasting->forecasts.each.items[index];
    Arena *scratch = arena_new(arena);
    Edit *edit = plan_edit(scratch, forecast->plan, &forecasting->device->account);
    if (forecast->highest) {
        evaluate_stretches(&forecasting->evaluator, edit, forecasting->moments, forecast->highest);
    }
    forecasting->revises[index] = NEW_ARRAY(arena, bool, request_count(forecasting->device->run));
    find_shifts(&(Forecaster){&forecasting->evaluator, edit, forecasting->moments, forecast->shifts,
                              forecasting->revises[index]});
    arena_free(scratch);
}

static bool is_listed(const Savings *savings, Change change) {
    const Plan *saving = saving_of_kind(savings, change.kind);
    return saving && (!change_rows[change.kind].parameter ||
                      saving->changes.items->change.value == change.value);
}

/* With only their plans. */
static Forecasts list_forecasts(Arena *arena, const DeviceStudy *device) {
    const Savings *savings = &device->savings;
    Forecasts forecasts = {0};
    for (size_t i = 0; i < savings->each.count; i++) {
        VEC_PUSH(arena, &forecasts.each, (Forecast){&savings->each.items[i]});
    }
    if (savings->each.count > 0 && savings->all_free.peak != UNKNOWN) {
        VEC_PUSH(arena, &forecasts.each, (Forecast){&savings->all_free});
    }
    const Plan *remedy = remedy_against_oom(device);
    /* Emptying the cache changes only what is reserved. */
    if (remedy && !plan_change(remedy, CHANGE_EMPTY_CACHE) &&
        (remedy->changes.count > 1 || !is_listed(savings, remedy->changes.items->change))) {
        VEC_PUSH(arena, &forecasts.each, (Forecast){remedy});
    }
    return forecasts;
}

static ForecastSet *gather_flags(Arena *arena, const Forecasting *forecasting) {
    size_t count = request_count(forecasting->device->run);
    ForecastSet *sets = NEW_ARRAY(arena, ForecastSet, count);
    for (size_t forecast = 0; forecast < forecasting->forecasts.each.count; forecast++) {
        const bool *revises = forecasting->revises[forecast];
        for (size_t i = 0; i < count; i++) {
            sets[i] |= (ForecastSet)(revises[i] << forecast);
        }
    }
    return sets;
}

Forecasts forecasts_new(Arena *arena, const DeviceStudy *device, const MomentVec *moments) {
    Forecasts forecasts = list_forecasts(arena, device);
    if (forecasts.each.count == 0) {
        return forecasts;
    }
    Window window = device->window;
    bool skips_moments = (int64_t)moments->count <= (int64_t)window.last - window.first;
    for (size_t i = 0; i < forecasts.each.count; i++) {
        Forecast *forecast = &forecasts.each.items[i];
        forecast->shifts = NEW_ARRAY(arena, int64_t, moments->count + 1);
        forecast->highest = skips_moments ? NEW_ARRAY(arena, int64_t, moments->count) : NULL;
    }
    Arena *scratch = arena_new(arena);
    Forecasting forecasting = {device,
                               evaluator_new(scratch, device->run, window),
                               {moments->items, moments->count, 0},
                               forecasts};
    parallel_with_arenas(scratch, forecasts.each.count, jobs_for_edits(device->study->jobs),
                         fill_forecast, &forecasting);
    forecasts.of_request = gather_flags(arena, &forecasting);
    arena_free(scratch);
    return forecasts;
}
