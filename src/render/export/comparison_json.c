#include "render/export/comparison_json.h"

#include "compare/module_changes.h"
#include "render/text/comparison_words.h"
#include "render/write/json_shapes.h"

static void write_side(JsonWriter *json, const char *key, const ComparedSide *side) {
    const DeviceStudy *device = side->device;
    json_open(json, key, '{');
    json_put_text(json, "path", side->input->path);
    json_put_number(json, "device", device ? device->summary->device : UNKNOWN);
    int64_t event = device ? event_of_moment(&device->run->workload, side->moment) : START;
    json_put_number(json, "event",
                    device && side_is_at_peak(side) ? device->summary->peak_event : event);
    json_put_measures(json, "at", &side->at);
    json_put_measures(json, "peak", &side->peak);
    json_put_measures(json, "end", &side->end);
    json_put_bool(json, "peak_is_lower_bound", side->shortfall != SHORTFALL_NONE);
    json_put_number(json, "oom_event", side->crash ? side->crash->event : UNKNOWN);
    json_put_texts(json, "warnings", &side->input->warnings);
    json_close(json, '}');
}

static void close_change(JsonWriter *json, int64_t before, int64_t after) {
    json_put_number(json, "before", before);
    json_put_number(json, "after", after);
    json_close(json, '}');
}

static void write_module_changes(JsonWriter *json, const Comparison *comparison) {
    if (!comparison_has_modules(comparison)) {
        json_put_raw(json, "modules", "null");
        return;
    }
    ModuleChangeVec changes = module_changes(json->out->arena, comparison);
    json_open(json, "modules", '[');
    for (size_t i = 0; i < changes.count; i++) {
        json_open_inline(json, NULL, '{');
        json_put_text(json, "name", changes.items[i].module->name);
        close_change(json, changes.items[i].before, changes.items[i].after);
    }
    json_close(json, ']');
}

static void write_allocator_changes(JsonWriter *json, const Comparison *comparison) {
    json_open(json, "segments", '[');
    for (size_t i = 0; i < comparison->segments.count; i++) {
        const SegmentChange *change = &comparison->segments.items[i];
        json_open_inline(json, NULL, '{');
        json_put_number(json, "size", change->size);
        json_put_text(json, "pool", change->small ? "small" : "large");
        close_change(json, change->count_before, change->count_after);
    }
    json_close(json, ']');
    json_open(json, "allocator_settings", '{');
    for (size_t i = 0; i < comparison->settings.count; i++) {
        const SettingChange *change = &comparison->settings.items[i];
        json_open_inline(json, change->name, '{');
        json_put_text(json, "before", change->before);
        json_put_text(json, "after", change->after);
        json_close(json, '}');
    }
    json_close(json, '}');
}

void comparison_json(Out *out, const Comparison *comparison) {
    JsonWriter json = {.out = out};
    json_open(&json, NULL, '{');
    json_put_number(&json, "schema", SUMMARY_SCHEMA);
    write_side(&json, "before", &comparison->before);
    write_side(&json, "after", &comparison->after);
    json_open(&json, "sites", '[');
    for (size_t i = 0; i < comparison->sites.count; i++) {
        const SiteChange *change = &comparison->sites.items[i];
        json_open_inline(&json, NULL, '{');
        json_put_site(&json, change->site);
        close_change(&json, change->before, change->after);
    }
    json_close(&json, ']');
    json_open(&json, "categories", '{');
    for (size_t i = 0; i < comparison->categories.count; i++) {
        const NamedChange *change = &comparison->categories.items[i];
        json_open_inline(&json, change->name, '{');
        close_change(&json, change->before, change->after);
    }
    json_close(&json, '}');
    write_module_changes(&json, comparison);
    write_allocator_changes(&json, comparison);
    TextVec warnings = comparison_warnings(out->arena, comparison);
    json_put_texts(&json, "warnings", &warnings);
    Statement verdict = comparison_statement(out->arena, comparison);
    json_put_record(&json, "finding", &statement_shape, &verdict);
    json_close(&json, '}');
}
