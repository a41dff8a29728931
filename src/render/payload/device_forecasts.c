#include "render/payload/device_encoder.h"
#include "render/payload/device_payload.h"
#include "render/text/advice_words.h"
#include "render/text/change_words.h"
#include "render/text/savings_table.h"
#include "view/completion.h"

/* Returns at how many stops the difference from the recorded total changes. */
static int64_t write_curve(Encoder *encoder, const Forecast *forecast) {
    const Sampler *stops = &encoder->stops;
    int64_t shifts = 0;
    size_t previous = 0;
    for (size_t stop = 0; stop < stops->count; stop++) {
        if (forecast->shifts[stop] != 0) {
            payload_put(encoder->payload, SHIFT_DISTANCE, (int64_t)(stop - previous));
            payload_put(encoder->payload, SHIFT_BYTES, forecast->shifts[stop]);
            previous = stop;
            shifts++;
        }
        if (stop + 1 < stops->count && stops->moments[stop + 1] > stops->moments[stop] + 1) {
            payload_put(encoder->payload, FORECAST_GAP_HIGHEST, forecast->highest[stop]);
        }
    }
    return shifts;
}

static void put_curve(JsonWriter *json, const char *key, const int64_t *curve) {
    json_open(json, key, '[');
    for (size_t i = 0; i < COMPLETION_COLUMNS; i++) {
        json_put_number(json, NULL, curve[i]);
    }
    json_close(json, ']');
}

const char *forecast_name(Arena *arena, const DeviceStudy *device, const Plan *plan) {
    if (plan->changes.count == 1) {
        return change_name(arena, plan->changes.items->change);
    }
    return plan == remedy_against_oom(device) ? "the plan" : ALL_FREE_CHANGES;
}

static void describe_forecast(JsonWriter *json, const DeviceStudy *device,
                              const Forecast *forecast) {
    Arena *arena = json->out->arena;
    const Plan *plan = forecast->plan;
    const char *name = forecast_name(arena, device, plan);
    const Advice *advice = plan->changes.count == 1 ? plan->changes.items : NULL;
    const char *assumption = advice ? advice_assumption(advice) : NULL;
    TextVec lines = plan_lines(arena, device, plan);
    json_put_text(json, "name", name);
    json_put_text(json, "label", label_of_name(name));
    json_put_texts(json, "lines", &lines);
    json_put_text(json, "assumption", assumption ? assumption : "");
    json_put_bool(json, "isEstimate", device->completion || plan_basis(plan) != BASIS_REPLAY);
    if (device->completion) {
        int64_t curve[COMPLETION_COLUMNS] = {0};
        completion_curve(arena, device, plan, curve);
        put_curve(json, "pastOom", curve);
    }
}

void device_forecasts_write(Encoder *encoder) {
    const Forecasts *forecasts = &encoder->excerpt.forecasts;
    JsonWriter *json = &encoder->payload->json;
    json_open(json, "forecasts", '[');
    for (size_t i = 0; i < forecasts->each.count; i++) {
        json_open(json, NULL, '{');
        describe_forecast(json, encoder->device, &forecasts->each.items[i]);
        json_put_number(json, "shiftCount", write_curve(encoder, &forecasts->each.items[i]));
        json_close(json, '}');
    }
    json_close(json, ']');
}

void device_completion_write(Encoder *encoder) {
    const CompletionView *view = completion_view(encoder->arena, encoder->device);
    if (!view) {
        return;
    }
    JsonWriter *json = &encoder->payload->json;
    json_open(json, "completion", '{');
    json_put_number(json, "needed", view->needed);
    json_put_bool(json, "isLowerBound", view->is_lower_bound);
    json_put_number(json, "capacity", max_i64(view->capacity, 0));
    put_curve(json, "allocated", view->allocated);
    json_put_text(json, "plan",
                  view->plan ? forecast_name(encoder->arena, encoder->device, view->plan) : "");
    json_close(json, '}');
}
