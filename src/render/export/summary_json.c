#include "render/export/summary_json.h"

#include "render/write/json_writer.h"

static void write_sites(JsonWriter *json, const SiteTotalVec *sites) {
    json_open(json, "sites", '[');
    for (size_t i = 0; i < sites->count; i++) {
        json_open_inline(json, NULL, '{');
        json_put_site(json, sites->items[i].site);
        json_put_number(json, "bytes", sites->items[i].bytes);
        json_put_number(json, "count", sites->items[i].count);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_oom(JsonWriter *json, const Oom *oom) {
    json_open_inline(json, NULL, '{');
    json_put_number(json, "event", oom->event);
    json_put_site(json, oom->site);
    json_put_number(json, "size", oom->size);
    json_put_number(json, "device_free", oom->device_free);
    json_put_number(json, "cached_free", oom->cached_free);
    json_put_number(json, "largest_free_block", oom->largest_free_block);
    json_put_text(json, "verdict",
                  oom->verdict == VERDICT_UNKNOWN ? NULL : verdict_name(oom->verdict));
    json_open(json, "pinned_by", '[');
    for (size_t i = 0; i < oom->pinned_by.count; i++) {
        json_open(json, NULL, '{');
        json_put_site(json, oom->pinned_by.items[i].site);
        json_put_number(json, "bytes", oom->pinned_by.items[i].bytes);
        json_put_number(json, "stranded", oom->pinned_by.items[i].stranded);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_close(json, '}');
}

static void write_ooms(JsonWriter *json, const DeviceSummary *device) {
    if (!device->ooms_known) {
        json_put_raw(json, "ooms", "null");
        return;
    }
    json_open(json, "ooms", '[');
    for (size_t i = 0; i < device->ooms.count; i++) {
        write_oom(json, &device->ooms.items[i]);
    }
    json_close(json, ']');
}

static void write_growths(JsonWriter *json, const char *key, const GrowthVec *growths, bool known) {
    if (!known) {
        json_put_raw(json, key, "null");
        return;
    }
    json_open(json, key, '[');
    for (size_t i = 0; i < growths->count; i++) {
        json_open_inline(json, NULL, '{');
        json_put_site(json, growths->items[i].site);
        json_put_number(json, "bytes_per_step", growths->items[i].bytes_per_step);
        json_put_number(json, "steps", growths->items[i].steps);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_ranges(JsonWriter *json, const RangePeakVec *ranges) {
    json_open(json, "ranges", '[');
    for (size_t i = 0; i < ranges->count; i++) {
        const RangePeak *range = &ranges->items[i];
        json_open_inline(json, NULL, '{');
        json_put_text(json, "name", range->name);
        json_put_text(json, "kind", range->is_compile_context ? "compile_context" : "annotation");
        json_put_number(json, "count", range->count);
        json_put_number(json, "peak", range->peak);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static void write_largest_allocation(JsonWriter *json, const SiteTotal *largest) {
    if (largest->count == 0) {
        json_put_raw(json, "largest_allocation", "null");
        return;
    }
    json_open_inline(json, "largest_allocation", '{');
    json_put_site(json, largest->site);
    json_put_number(json, "bytes", largest->bytes);
    json_close(json, '}');
}

static void write_device(JsonWriter *json, const DeviceSummary *device) {
    json_open(json, NULL, '{');
    json_put_number(json, "device", device->device);
    json_put_number(json, "events", device->events);
    json_put_measures(json, "start", &device->start);
    json_put_measures(json, "peak", &device->peak);
    json_put_measures(json, "end", &device->end);
    json_put_number(json, "peak_event", device->peak_event);
    json_put_number(json, "allocations", device->allocations);
    write_largest_allocation(json, &device->largest_allocation);
    write_sites(json, &device->sites);
    json_open(json, "categories", '{');
    for (size_t i = 0; i < device->categories.count; i++) {
        json_put_number(json, device->categories.items[i].name, device->categories.items[i].bytes);
    }
    json_close(json, '}');
    json_put_bool(json, "categories_inferred", device->categories_inferred);
    write_ooms(json, device);
    json_put_number(json, "steps", device->steps);
    write_growths(json, "leaks", &device->leaks, device->leaks_known);
    write_growths(json, "garbage", &device->garbage, device->leaks_known);
    write_ranges(json, &device->ranges);
    json_open(json, "findings", '[');
    for (size_t i = 0; i < device->findings.count; i++) {
        json_put_finding(json, NULL, &device->findings.items[i]);
    }
    json_close(json, ']');
    json_close(json, '}');
}

static void write_input(JsonWriter *json, const InputSummary *input) {
    json_open(json, NULL, '{');
    json_put_text(json, "path", input->path);
    json_put_text(json, "format", input->format);
    json_put_texts(json, "warnings", &input->warnings);
    json_open(json, "allocator_settings", '{');
    for (size_t i = 0; i < input->settings.count; i++) {
        const Setting *setting = &input->settings.items[i];
        (setting->kind == SETTING_TEXT ? json_put_text : json_put_raw)(json, setting->name,
                                                                       setting->value);
    }
    json_close(json, '}');
    json_open(json, "devices", '[');
    for (size_t i = 0; i < input->devices.count; i++) {
        write_device(json, &input->devices.items[i]);
    }
    json_close(json, ']');
    json_close(json, '}');
}

void summary_json(Out *out, const Fleet *fleet) {
    JsonWriter json = {.out = out};
    json_open(&json, NULL, '{');
    json_put_number(&json, "schema", SUMMARY_SCHEMA);
    if (fleet->worst) {
        json_open_inline(&json, "worst", '{');
        json_put_number(&json, "input", (int64_t)fleet->worst->input_index);
        json_put_number(&json, "device", fleet->worst->device->device);
        json_close(&json, '}');
    } else {
        json_put_raw(&json, "worst", "null");
    }
    json_open(&json, "inputs", '[');
    for (size_t i = 0; i < fleet->inputs.count; i++) {
        write_input(&json, &fleet->inputs.items[i]);
    }
    json_close(&json, ']');
    json_close(&json, '}');
}
