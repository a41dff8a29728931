#include "view/forecasts.h"

#include "changes/evaluator.h"
#include "workload/sampler.h"

_Static_assert(CHANGE_KIND_COUNT + 2 <= 8 * sizeof(ForecastSet), "each forecast needs a bit");

typedef struct {
    Arena *arena;
    const DeviceStudy *device;
    Account account;
    Evaluator evaluator;
    int64_t *room; /* for the evaluator */
    Edit *edit;
    Sampler moments;
    Forecasts forecasts;
} Forecaster;

const Advice *advice_against_oom(const DeviceStudy *device) {
    const Finding *first = device->findings.items;
    const Trial *trial =
        device->findings.count > 0 && first->kind == FINDING_OOM ? first->incident->advised : NULL;
    return trial && !trial->is_setting ? &trial->advice : NULL;
}

/* Whether any of the moments sees a lifetime. On a merged page, few do. */
static inline bool is_seen(Sampler *moments, Moment born, Moment freed) {
    moments->hint = sampler_find(moments, born);
    return moments->hint < moments->count && moments->moments[moments->hint] < freed;
}

static void add_lifetime(Forecaster *forecaster, Moment born, Moment freed, int64_t bytes) {
    SampleRange seen = sampler_range(&forecaster->moments, born, freed);
    int64_t *shifts = VEC_LAST(&forecaster->forecasts.each).shifts;
    shifts[seen.first] += bytes;
    shifts[seen.end] -= bytes;
}

static inline void revise(Forecaster *forecaster, uint32_t index) {
    const Run *run = forecaster->device->run;
    const Request *request = request_at(run, index);
    Forecasts *forecasts = &forecaster->forecasts;
    forecasts->of_request[index] |= (ForecastSet)(1U << (forecasts->each.count - 1));
    if (is_seen(&forecaster->moments, request->born, request->freed)) {
        Revision revision = edited_request(forecaster->edit, index);
        add_lifetime(forecaster, request->born, request->freed, -block_of(run, index).size);
        add_lifetime(forecaster, request->born, revision.freed,
                     edited_block_size(forecaster->edit, revision));
    }
}

/* It counts from when the evaluator first sees it, so that both find the same peak. */
static void remake(Forecaster *forecaster, Remake remade) {
    if (!is_seen(&forecaster->moments, remade.born, remade.freed)) {
        return;
    }
    const Edit *edit = forecaster->edit;
    Moment born = evaluator_next_look(&forecaster->evaluator, remade.born);
    if (born < remade.freed) {
        add_lifetime(forecaster, born, remade.freed,
                     edited_block_size(edit, edited_request(edit, remade.request)));
    }
}

/* Of what the edit holds, which it then clears. */
static void add_forecast(Forecaster *forecaster, const Advice *advice, Basis basis) {
    Edit *edit = forecaster->edit;
    Window window = forecaster->device->window;
    size_t count = forecaster->moments.count;
    Forecast forecast = {advice, basis, NEW_ARRAY(forecaster->arena, int64_t, count + 1)};
    if ((int64_t)count <= (int64_t)window.last - window.first) {
        forecast.highest = NEW_ARRAY(forecaster->arena, int64_t, count);
        evaluate_stretches(&forecaster->evaluator, edit, forecaster->moments, forecaster->room,
                           forecast.highest);
    }
    VEC_PUSH(forecaster->arena, &forecaster->forecasts.each, forecast);
    for (size_t i = 0; i < edit->revisions.count; i++) {
        revise(forecaster, edit->revisions.items[i].request);
    }
    for (uint32_t i = 0; edit->follows_batch && i < request_count(forecaster->device->run); i++) {
        if (edit->follows_batch[i] && edit->revision_of[i] == 0) {
            revise(forecaster, i);
        }
    }
    for (size_t i = 0; i < edit->remakes.count; i++) {
        remake(forecaster, edit->remakes.items[i]);
    }
    edit_clear(edit);
}

static void add_advice(Forecaster *forecaster, const Advice *advice) {
    change_apply(forecaster->edit, &forecaster->account, advice->change);
    add_forecast(forecaster, advice, change_basis(advice->change.kind));
}

static void add_free_changes(Forecaster *forecaster) {
    const Savings *savings = &forecaster->device->savings;
    Basis basis = BASIS_REPLAY;
    for (size_t i = 0; i < savings->each.count; i++) {
        Change change = savings->each.items[i].advice.change;
        if (change_price(change.kind) == PRICE_FREE) {
            change_apply(forecaster->edit, &forecaster->account, change);
            basis = change_basis(change.kind) == BASIS_REPLAY ? basis : BASIS_ESTIMATE;
        }
    }
    add_forecast(forecaster, NULL, basis);
}

static bool is_listed(const Savings *savings, Change change) {
    for (size_t i = 0; i < savings->each.count; i++) {
        Change listed = savings->each.items[i].advice.change;
        if (listed.kind == change.kind &&
            (change.kind != CHANGE_BATCH || listed.factor == change.factor)) {
            return true;
        }
    }
    return false;
}

Forecasts forecasts_new(Arena *arena, const DeviceStudy *device, const MomentVec *moments) {
    const Savings *savings = &device->savings;
    const Advice *remedy = advice_against_oom(device);
    /* Emptying the cache changes only what is reserved. */
    bool adds_remedy =
        remedy && remedy->change.kind != CHANGE_EMPTY_CACHE && !is_listed(savings, remedy->change);
    if (savings->each.count == 0 && !adds_remedy) {
        return (Forecasts){0};
    }
    Arena *scratch = arena_new(arena);
    Forecaster forecaster = {
        arena,
        device,
        account_of(device),
        evaluator_new(scratch, device->run, device->window),
        NEW_ARRAY(scratch, int64_t, request_count(device->run) + 1),
        edit_new(scratch, device->recording),
        {moments->items, moments->count, 0},
        {.of_request = NEW_ARRAY(arena, ForecastSet, request_count(device->run))}};
    for (size_t i = 0; i < savings->each.count; i++) {
        add_advice(&forecaster, &savings->each.items[i].advice);
    }
    if (savings->each.count > 0 && savings->peak_after_free != UNKNOWN) {
        add_free_changes(&forecaster);
    }
    if (adds_remedy) {
        add_advice(&forecaster, remedy);
    }
    arena_free(scratch);
    return forecaster.forecasts;
}
