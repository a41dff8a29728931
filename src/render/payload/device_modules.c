#include "base/text.h"
#include "render/payload/device_encoder.h"
#include "render/picture/palette.h"
#include "view/module_rows.h"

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
    json_put_text(json, key, name ? shorten(json->out->arena, name, LONGEST_NAME) : "");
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

static void describe_shares(JsonWriter *json, const Bands *categories) {
    static const struct {
        const char *name;
        Color color;
    } shares[SHARE_COUNT] = {
        [SHARE_WEIGHTS] = {"Weights", (Color)CATEGORY_PARAMETER},
        [SHARE_GRADIENTS] = {"Gradients", (Color)CATEGORY_GRADIENT},
        [SHARE_STATE] = {"State", (Color)CATEGORY_OPTIMIZER_STATE},
        [SHARE_ACTIVATIONS] = {"Activations", (Color)CATEGORY_ACTIVATION},
        [SHARE_OTHER] = {"Other", COLOR_OTHER},
    };
    json_open(json, "shares", '[');
    for (size_t i = 0; i < SHARE_COUNT; i++) {
        json_open(json, NULL, '{');
        json_put_text(json, "name", shares[i].name);
        json_put_text(json, "color", color_hex(shares[i].color));
        json_close(json, '}');
    }
    json_close(json, ']');
    json_open(json, "shareOfCategory", '[');
    for (size_t i = 0; i < categories->bands.count; i++) {
        uint32_t key = categories->bands.items[i].key;
        json_put_number(json, NULL, key < CATEGORY_COUNT ? share_of_category(key) : SHARE_OTHER);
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
