#include "load/schema/settings.h"

#include <stdio.h>

/* PyTorch has about a dozen. */
enum { MOST_SETTINGS = 200 };

static int setting_order(const void *left, const void *right) {
    const Setting *a = left;
    const Setting *b = right;
    int order = strcmp(a->name, b->name);
    return order != 0 ? order : strcmp(a->value, b->value);
}

SettingVec settings_list(Arena *arena, Store *store, Value dict) {
    if (!is_dict(dict) && dict.kind != VALUE_NONE) {
        fail(STATUS_BAD_INPUT, "allocator_settings is not a dict of settings");
    }
    SettingVec settings = {0};
    Items pairs = store_pairs(store, dict);
    for (size_t i = 0; i + 1 < pairs.count && i / 2 < MOST_SETTINGS; i += 2) {
        const char *name = store_text(store, pairs.items[i]);
        Value value = store_member(store, dict, pairs.items[i + 1]);
        if (name) {
            Setting setting = {
                .name = arena_copy_text(arena, name),
                .value = arena_copy_text(arena, store_describe(store, value)),
                .kind = value.kind == VALUE_STRING ? SETTING_TEXT : SETTING_JSON,
            };
            VEC_PUSH(arena, &settings, setting);
        }
    }
    VEC_SORT(&settings, setting_order);
    return settings;
}

static int64_t positive_setting(const Store *store, Value dict, const char *name) {
    Value value = store_lookup(store, dict, name);
    bool is_number = value.kind == VALUE_INT || value.kind == VALUE_BOOL;
    return is_number ? max_i64(value.bits, 0) : 0;
}

AllocatorRules settings_rules(Arena *arena, const Store *store, Value dict) {
    const char *conf = store_text(store, store_lookup(store, dict, "PYTORCH_CUDA_ALLOC_CONF"));
    AllocatorRules rules = {
        .max_split_size = positive_setting(store, dict, "max_split_size"),
        .expandable_segments = positive_setting(store, dict, "expandable_segments") != 0,
        .conf = conf ? arena_copy_text(arena, conf) : NULL,
    };
    Value divisions = store_lookup(store, dict, "roundup_power2_divisions");
    for (int i = 0; i < ROUNDUP_INTERVALS; i++) {
        char mebibytes[16];
        snprintf(mebibytes, sizeof mebibytes, "%d", 1 << i);
        rules.roundup_divisions[i] = positive_setting(store, divisions, mebibytes);
    }
    return rules;
}
