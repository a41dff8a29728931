#include "render/export/gate_json.h"

#include "render/text/gate_words.h"
#include "render/write/json_writer.h"

static const char *reason_name(const RuleResult *result) {
    static const char *const obstacles[] = {
        [OBSTACLE_NO_DEVICE] = "no_device",
        [OBSTACLE_NOT_RECORDED] = "not_recorded",
        [OBSTACLE_TOO_FEW_STEPS] = "too_few_steps",
        [OBSTACLE_LOST_OOMS] = "lost_ooms",
        [OBSTACLE_NO_BASELINE] = "no_baseline",
        [OBSTACLE_BASELINE_SHORTFALL] = "baseline_is_lower_bound",
        [OBSTACLE_ONLY_IN_BASELINE] = "only_in_baseline",
    };
    return result->obstacle == OBSTACLE_SHORTFALL ? shortfall_names[result->shortfall]
                                                  : obstacles[result->obstacle];
}

static void put_checked(JsonWriter *json, Checked checked) {
    json_put_text(json, "path", checked.input->path);
    json_put_number(json, "device", checked.device ? checked.device->device : UNKNOWN);
}

static void put_baseline(JsonWriter *json, const RuleResult *result) {
    Checked baseline = result->baseline;
    if (!baseline.device) {
        json_put_raw(json, "baseline", "null");
        return;
    }
    json_open_inline(json, "baseline", '{');
    put_checked(json, baseline);
    json_put_number(json, "peak", gated_peak(result, baseline.device));
    json_close(json, '}');
}

static void put_site(JsonWriter *json, Site site, int64_t bytes) {
    json_open_inline(json, NULL, '{');
    json_put_site(json, site);
    json_put_number(json, "bytes", bytes);
    json_close(json, '}');
}

static void put_result(JsonWriter *json, const Gate *gate, const RuleResult *result) {
    static const char *const outcomes[] = {"passed", "failed", "not_checked"};
    json_open(json, NULL, '{');
    json_put_text(json, "rule", rule_name(result->rule));
    put_checked(json, result->subject);
    json_put_text(json, "outcome", outcomes[result->outcome]);
    json_put_text(json, "reason", reason_name(result));
    json_put_number(json, "limit", result->limit);
    json_put_number(json, "measured", result->measured);
    json_put_text(json, "stage", stage_names[result->stage]);
    put_baseline(json, result);
    json_open(json, "sites", '[');
    for (size_t i = 0; i < result->sites.count; i++) {
        put_site(json, result->sites.items[i].site, result->sites.items[i].bytes);
    }
    json_close(json, ']');
    json_open(json, "excused", '[');
    for (size_t i = 0; i < result->excused.count; i++) {
        put_site(json, result->excused.items[i].site, result->excused.items[i].bytes_per_step);
    }
    json_close(json, ']');
    json_put_text(json, "text", result_text(json->out->arena, gate, result));
    json_close(json, '}');
}

static TextVec gather_warnings(Arena *arena, const Fleet *fleet) {
    TextVec warnings = {0};
    for (size_t i = 0; i < fleet->inputs.count; i++) {
        const InputSummary *input = &fleet->inputs.items[i];
        for (size_t j = 0; j < input->warnings.count; j++) {
            VEC_PUSH(arena, &warnings,
                     arena_printf(arena, "%s: %s", input->path, input->warnings.items[j]));
        }
    }
    return warnings;
}

void gate_json(Out *out, const Gate *gate) {
    JsonWriter json = {.out = out};
    json_open(&json, NULL, '{');
    json_put_number(&json, "schema", SUMMARY_SCHEMA);
    json_put_bool(&json, "passed", gate->passed);
    json_open(&json, "rules", '[');
    for (size_t i = 0; i < gate->results.count; i++) {
        put_result(&json, gate, &gate->results.items[i]);
    }
    json_close(&json, ']');
    json_put_texts(&json, "unreadable", &gate->unreadable);
    TextVec warnings = gather_warnings(out->arena, gate->fleet);
    json_put_texts(&json, "warnings", &warnings);
    json_close(&json, '}');
}
