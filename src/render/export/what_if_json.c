#include "render/export/what_if_json.h"

#include "base/units.h"
#include "render/text/what_if_caveats.h"
#include "render/write/json_shapes.h"

enum { WHAT_IF_SCHEMA = 1 };

static void open_answer(JsonWriter *json, const Grounds *grounds, TextVec caveats) {
    const DeviceStudy *device = grounds->device;
    json_open(json, NULL, '{');
    json_put_number(json, "schema", WHAT_IF_SCHEMA);
    json_put_text(json, "path", device->study->summary.path);
    json_put_number(json, "device", device->summary->device);
    json_put_text(json, "conf", grounds->conf);
    json_put_text(json, "basis", basis_names[grounds->basis]);
    json_put_texts(json, "caveats", &caveats);
    json_open_inline(json, "recorded", '{');
    json_put_number(json, "allocated", grounds->recorded.bytes[MEASURE_ALLOCATED]);
    json_put_number(json, "reserved", grounds->recorded.bytes[MEASURE_RESERVED]);
    json_close(json, '}');
}

void prediction_json(Out *out, const Prediction *prediction) {
    JsonWriter json = {.out = out};
    const Simulation *simulation = &prediction->simulation;
    open_answer(&json, &prediction->grounds, prediction_caveats(out->arena, prediction));
    json_put_number(&json, "capacity", prediction->capacity);
    json_open_inline(&json, "changes", '[');
    for (size_t i = 0; i < prediction->plan.changes.count; i++) {
        json_put_text(&json, NULL,
                      change_name(out->arena, prediction->plan.changes.items[i].change));
    }
    if (prediction->expands) {
        json_put_text(&json, NULL, "expandable_segments");
    }
    json_close(&json, ']');
    json_open_inline(&json, "predicted", '{');
    json_put_number(&json, "allocated", prediction->plan.peak);
    json_put_number(&json, "reserved", simulation->peak_reserved);
    json_put_answer(&json, "fits", prediction->plan.fits);
    json_put_number(&json, "oom_event",
                    simulation->ending == ENDING_FAILS ? simulation->moment : UNKNOWN);
    json_close(&json, '}');
    if (prediction->further && prediction->further->fits == ANSWER_YES) {
        PlanSummary plan = summary_of_plan(out->arena, prediction->further, prediction->capacity);
        json_put_record(&json, "plan", &plan_shape, &plan);
    } else {
        json_put_raw(&json, "plan", "null");
    }
    json_put_raw(&json, "largest_batch_factor",
                 prediction->largest_batch < 0 ? "null"
                                               : decimal_text(prediction->largest_batch, 2).text);
    json_close(&json, '}');
}

void ranking_json(Out *out, const Ranking *ranking) {
    JsonWriter json = {.out = out};
    const DeviceSummary *summary = ranking->grounds.device->summary;
    open_answer(&json, &ranking->grounds, grounds_caveats(out->arena, &ranking->grounds));
    json_put_number(&json, "smallest_capacity", ranking->smallest_capacity);
    json_open(&json, "settings", '[');
    for (size_t i = 0; i < ranking->helpful; i++) {
        const RankedSetting *setting = &ranking->settings.items[i];
        json_open_inline(&json, NULL, '{');
        json_put_text(&json, "setting", setting->option.key);
        json_put_text(&json, "conf", setting->option.conf);
        json_put_number(&json, "smallest_capacity", setting->smallest_capacity);
        json_close(&json, '}');
    }
    json_close(&json, ']');
    json_open(&json, "savings", '[');
    for (size_t i = 0; i < summary->savings.count; i++) {
        json_put_record(&json, NULL, &saving_shape, &summary->savings.items[i]);
    }
    json_close(&json, ']');
    json_close(&json, '}');
}
