#include "load/schema/saved_summary.h"

#include "base/text.h"
#include "load/schema/settings.h"

#include <inttypes.h>

typedef struct {
    Store *store;
    Arena *arena;
    size_t input_number;
} Saved;

static _Noreturn void fail_key(const Saved *saved, const char *key, const char *wanted) {
    fail(STATUS_BAD_INPUT, "damaged summary: \"%s\" in inputs[%zu] is not %s", key,
         saved->input_number, wanted);
}

static bool has_key(const Saved *saved, Value object, const char *key) {
    return store_lookup(saved->store, object, key).kind != VALUE_NONE;
}

static int64_t optional_number(const Saved *saved, Value object, const char *key) {
    Value value = store_lookup(saved->store, object, key);
    if (value.kind == VALUE_NONE) {
        return UNKNOWN;
    }
    if (value.kind != VALUE_INT || value.bits < -1 || value.bits > INT64_MAX / 4) {
        fail_key(saved, key, "an integer in range");
    }
    return value.bits;
}

static int64_t number(const Saved *saved, Value object, const char *key) {
    int64_t result = optional_number(saved, object, key);
    if (result == UNKNOWN) {
        fail_key(saved, key, "there");
    }
    return result;
}

static const char *optional_text(const Saved *saved, Value object, const char *key) {
    Value value = store_lookup(saved->store, object, key);
    if (value.kind != VALUE_STRING && value.kind != VALUE_NONE) {
        fail_key(saved, key, "a string");
    }
    return store_text(saved->store, value);
}

static const char *text(const Saved *saved, Value object, const char *key) {
    const char *result = optional_text(saved, object, key);
    if (!result) {
        fail_key(saved, key, "there");
    }
    return result;
}

static Items list(const Saved *saved, Value object, const char *key) {
    Value value = store_lookup(saved->store, object, key);
    if (value.kind != VALUE_LIST && value.kind != VALUE_NONE) {
        fail_key(saved, key, "a list");
    }
    return store_items(saved->store, value);
}

static TextVec text_list(const Saved *saved, Value object, const char *key) {
    TextVec texts = {0};
    Items items = list(saved, object, key);
    for (size_t i = 0; i < items.count; i++) {
        if (items.items[i].kind != VALUE_STRING) {
            fail_key(saved, key, "a list of strings");
        }
        VEC_PUSH(saved->arena, &texts, store_text(saved->store, items.items[i]));
    }
    return texts;
}

static Measures read_measures(const Saved *saved, Value device, const char *key) {
    Value object = store_lookup(saved->store, device, key);
    Measures measures;
    for (Measure measure = 0; measure < MEASURE_COUNT; measure++) {
        measures.bytes[measure] = optional_number(saved, object, measure_name(measure));
    }
    if (measures.bytes[MEASURE_ALLOCATED] == UNKNOWN) {
        fail_key(saved, key, "a set of measures");
    }
    return measures;
}

static Site read_site(const Saved *saved, Value object) {
    return (Site){
        .text = text(saved, object, "site"),
        .file = optional_text(saved, object, "file"),
        .function = optional_text(saved, object, "function"),
        .line = (uint32_t)clamp_i64(optional_number(saved, object, "line"), 0, INT32_MAX),
    };
}

static SiteTotalVec read_sites(const Saved *saved, Value device) {
    SiteTotalVec sites = {0};
    Items items = list(saved, device, "sites");
    int64_t sum = 0;
    for (size_t i = 0; i < items.count; i++) {
        Value item = items.items[i];
        SiteTotal total = {read_site(saved, item), number(saved, item, "bytes"),
                           min_i64(number(saved, item, "count"), INT32_MAX)};
        sum = add_checked(sum, total.bytes);
        VEC_PUSH(saved->arena, &sites, total);
    }
    return sites;
}

static NamedBytesVec read_categories(const Saved *saved, Value device) {
    NamedBytesVec categories = {0};
    Value object = store_lookup(saved->store, device, "categories");
    Items pairs = object.kind == VALUE_DICT ? store_items(saved->store, object) : (Items){0};
    int64_t sum = 0;
    for (size_t i = 0; i + 1 < pairs.count && categories.count < MAX_CATEGORIES; i += 2) {
        const char *name = store_text(saved->store, pairs.items[i]);
        VEC_PUSH(saved->arena, &categories, (NamedBytes){name, number(saved, object, name)});
        sum = add_checked(sum, VEC_LAST(&categories).bytes);
    }
    return categories;
}

static Oom read_oom(const Saved *saved, Value object) {
    Oom oom = {
        .event = number(saved, object, "event"),
        .site = read_site(saved, object),
        .size = number(saved, object, "size"),
        .device_free = optional_number(saved, object, "device_free"),
        .cached_free = optional_number(saved, object, "cached_free"),
        .largest_free_block = optional_number(saved, object, "largest_free_block"),
    };
    const char *verdict = optional_text(saved, object, "verdict");
    while (oom.verdict < VERDICT_UNKNOWN &&
           !(verdict && text_equal(verdict, verdict_name(oom.verdict)))) {
        oom.verdict++;
    }
    Items pins = list(saved, object, "pinned_by");
    for (size_t i = 0; i < pins.count; i++) {
        Value pin = pins.items[i];
        VEC_PUSH(saved->arena, &oom.pinned_by,
                 (Pin){read_site(saved, pin), number(saved, pin, "bytes"),
                       number(saved, pin, "stranded")});
    }
    return oom;
}

static GrowthVec read_growths(const Saved *saved, Value device, const char *key) {
    GrowthVec growths = {0};
    Items items = list(saved, device, key);
    for (size_t i = 0; i < items.count; i++) {
        Value item = items.items[i];
        VEC_PUSH(saved->arena, &growths,
                 (Growth){read_site(saved, item), number(saved, item, "bytes_per_step"),
                          number(saved, item, "steps")});
    }
    return growths;
}

static RangePeak read_range(const Saved *saved, Value object) {
    return (RangePeak){
        .name = text(saved, object, "name"),
        .is_compile_context = text_equal(text(saved, object, "kind"), "compile_context"),
        .count = number(saved, object, "count"),
        .peak = number(saved, object, "peak"),
    };
}

static Finding read_finding(const Saved *saved, Value object) {
    Finding finding = {
        .kind = FINDING_STEPS, /* a kind from a later release is shown as a plain note */
        .text = text(saved, object, "text"),
        .evidence = text_list(saved, object, "evidence"),
        .remedy = optional_text(saved, object, "remedy"),
    };
    for (FindingKind kind = 0; kind < FINDING_KIND_COUNT; kind++) {
        if (text_equal(text(saved, object, "kind"), finding_kind_name(kind))) {
            finding.kind = kind;
        }
    }
    return finding;
}

static void read_device_lists(const Saved *saved, Value object, DeviceSummary *device) {
    Items ooms = list(saved, object, "ooms");
    for (size_t i = 0; i < ooms.count; i++) {
        VEC_PUSH(saved->arena, &device->ooms, read_oom(saved, ooms.items[i]));
    }
    Items ranges = list(saved, object, "ranges");
    for (size_t i = 0; i < ranges.count; i++) {
        VEC_PUSH(saved->arena, &device->ranges, read_range(saved, ranges.items[i]));
    }
    Items findings = list(saved, object, "findings");
    for (size_t i = 0; i < findings.count; i++) {
        VEC_PUSH(saved->arena, &device->findings, read_finding(saved, findings.items[i]));
    }
}

static DeviceSummary read_device(const Saved *saved, Value object) {
    DeviceSummary device = {
        .device = (int)min_i64(number(saved, object, "device"), MAX_DEVICES),
        .events = number(saved, object, "events"),
        .start = read_measures(saved, object, "start"),
        .peak = read_measures(saved, object, "peak"),
        .end = read_measures(saved, object, "end"),
        .peak_event = number(saved, object, "peak_event"),
        .allocations = optional_number(saved, object, "allocations"),
        .sites = read_sites(saved, object),
        .categories = read_categories(saved, object),
        .categories_inferred = store_lookup(saved->store, object, "categories_inferred").bits == 1,
        .ooms_known = has_key(saved, object, "ooms"),
        .leaks_known = has_key(saved, object, "leaks"),
        .steps = optional_number(saved, object, "steps"),
        .leaks = read_growths(saved, object, "leaks"),
        .garbage = read_growths(saved, object, "garbage"),
    };
    Value largest = store_lookup(saved->store, object, "largest_allocation");
    if (largest.kind != VALUE_NONE) {
        device.largest_allocation =
            (SiteTotal){read_site(saved, largest), number(saved, largest, "bytes"), 1};
    }
    read_device_lists(saved, object, &device);
    return device;
}

static InputSummary read_input(const Saved *saved, Value object) {
    Store *store = saved->store;
    InputSummary input = {
        .path = text(saved, object, "path"),
        .format = text(saved, object, "format"),
        .warnings = text_list(saved, object, "warnings"),
        .settings = settings_list(store, store_lookup(store, object, "allocator_settings")),
    };
    Items devices = list(saved, object, "devices");
    for (size_t i = 0; i < devices.count; i++) {
        VEC_PUSH(saved->arena, &input.devices, read_device(saved, devices.items[i]));
    }
    return input;
}

InputSummaryVec saved_summary_read(Store *store, Value schema, Value inputs) {
    if (schema.bits != SUMMARY_SCHEMA) {
        fail(STATUS_BAD_INPUT, "a summary of schema %" PRId64 ", which needs a newer snapviz",
             schema.bits);
    }
    Saved saved = {store, store->snapshot->arena, 0};
    InputSummaryVec summaries = {0};
    Items items = store_items(store, inputs);
    for (; saved.input_number < items.count; saved.input_number++) {
        VEC_PUSH(saved.arena, &summaries, read_input(&saved, items.items[saved.input_number]));
    }
    return summaries;
}
