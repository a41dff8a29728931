#include "render/payload/device_encoder.h"
#include "render/picture/palette.h"
#include "view/module_rows.h"

/* Of what is allocated when the page opens. Less is not worth the width of a column. */
enum { LEAST_PERCENT_FOR_COLUMN = 8 };

static const ProgramFacts *facts_of(const Encoder *encoder) {
    return &encoder->device->study->snapshot->facts;
}

ModuleId listed_module(const Encoder *encoder, ModuleId module) {
    while (module >= encoder->module_limit) {
        module = facts_of(encoder)->modules.items[module].parent;
    }
    return module;
}

static void put_name(JsonWriter *json, const char *key, const char *name) {
    json_put_text(json, key, name ? name : "");
}

static void describe_module(JsonWriter *json, const Module *module, FoldId fold) {
    json_open(json, NULL, '{');
    put_name(json, "name", module->name);
    put_name(json, "folded", module->folded);
    put_name(json, "className", module->class_name);
    json_put_number(json, "parent", module->parent);
    json_put_number(json, "fold", fold);
    json_put_bool(json, "isList", module->parent != 0 && is_list_class(module->class_name));
    json_close(json, '}');
}

static ModuleShare share_of_band(const Band *band) {
    return band->key < CATEGORY_COUNT ? share_of_category(band->key) : SHARE_OTHER;
}

/* A leak or a key-value cache would otherwise hide under "Other". A leak comes first, however
 * small it still is. NULL if nothing stands out. */
static const Band *notable_other(const Bands *categories) {
    const Band *largest = NULL;
    int64_t total = 0;
    for (size_t i = 0; i < categories->bands.count; i++) {
        const Band *band = &categories->bands.items[i];
        if (band->key == CATEGORY_LEAK) {
            return band;
        }
        total += band->bytes;
        bool is_named = share_of_band(band) == SHARE_OTHER && band->key != CATEGORY_UNKNOWN;
        if (is_named && band->bytes > (largest ? largest->bytes : 0)) {
            largest = band;
        }
    }
    return largest && largest->bytes >= total / 100 * LEAST_PERCENT_FOR_COLUMN ? largest : NULL;
}

static void describe_share(JsonWriter *json, const char *name, Color color) {
    json_open(json, NULL, '{');
    json_put_text(json, "name", name);
    json_put_text(json, "color", color_hex(color));
    json_close(json, '}');
}

static void describe_shares(JsonWriter *json, const Bands *categories) {
    const Band *extra = notable_other(categories);
    json_open(json, "shares", '[');
    describe_share(json, "weights", (Color)CATEGORY_PARAMETER);
    describe_share(json, "gradients", (Color)CATEGORY_GRADIENT);
    describe_share(json, "state", (Color)CATEGORY_OPTIMIZER_STATE);
    describe_share(json, "activations", (Color)CATEGORY_ACTIVATION);
    if (extra) {
        describe_share(json, extra->name, extra->color);
    }
    describe_share(json, "other", COLOR_OTHER);
    json_close(json, ']');
    json_open(json, "shareOfCategory", '[');
    for (size_t i = 0; i < categories->bands.count; i++) {
        const Band *band = &categories->bands.items[i];
        ModuleShare share = share_of_band(band);
        bool follows_extra = extra && band != extra && share == SHARE_OTHER;
        json_put_number(json, NULL, share + follows_extra);
    }
    json_close(json, ']');
}

void device_modules_write(Encoder *encoder) {
    JsonWriter *json = &encoder->payload->json;
    const ProgramFacts *facts = facts_of(encoder);
    const ModuleTree *tree = &encoder->device->study->attribution->modules;
    json_open(json, "modules", '[');
    describe_module(json, &(Module){0}, NO_FOLD);
    for (ModuleId id = 1; id < min_size(facts->modules.count, encoder->module_limit); id++) {
        describe_module(json, &facts->modules.items[id], tree->of_module[id]);
    }
    json_close(json, ']');
    describe_shares(json, &encoder->bands[GROUP_BY_CATEGORY]);
}
