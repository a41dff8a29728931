#include "changes/search/setting_options.h"

#include "allocator/platform.h"
#include "base/units.h"

#include <string.h>

const char *recorded_conf(Arena *arena, const Recording *recording) {
    const Settings *settings = &recording->settings;
    const char *conf = recording->snapshot->rules.conf ? recording->snapshot->rules.conf : "";
    if (settings->expandable_segments && !strstr(conf, "expandable_segments")) {
        conf = conf_with(arena, conf, "expandable_segments", "True");
    }
    if (settings->max_split_size != NO_LIMIT && !strstr(conf, "max_split_size_mb")) {
        conf = conf_with(arena, conf, "max_split_size_mb",
                         arena_printf(arena, "%lld", (long long)(settings->max_split_size / MIB)));
    }
    return conf;
}

typedef struct {
    Arena *arena;
    const char *conf;
    SettingOptionVec options;
} Lister;

static void add(Lister *lister, const char *key, const char *value, Settings settings) {
    VEC_PUSH(
        lister->arena, &lister->options,
        (SettingOption){key, value, conf_with(lister->arena, lister->conf, key, value), settings});
}

static void add_split_limits(Lister *lister, const Settings *recorded) {
    static const struct {
        const char *text;
        int64_t bytes;
    } limits[] = {{NULL, NO_LIMIT}, {"128", 128 * MIB}, {"512", 512 * MIB}};
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        Settings settings = *recorded;
        settings.max_split_size = limits[i].bytes;
        bool applies = !limits[i].text || (!settings.expandable_segments &&
                                           limits[i].bytes >= settings.large_segment_size);
        if (applies && settings.max_split_size != recorded->max_split_size) {
            add(lister, "max_split_size_mb", limits[i].text, settings);
        }
    }
}

static void add_rounding(Lister *lister, const Settings *recorded) {
    enum { USUAL_DIVISIONS = 4 };
    bool rounds = false;
    for (int slot = 0; slot < ROUNDUP_INTERVALS; slot++) {
        rounds |= recorded->divisions[slot] > 1;
    }
    Settings settings = *recorded;
    for (int slot = 0; slot < ROUNDUP_INTERVALS; slot++) {
        settings.divisions[slot] = rounds ? 0 : USUAL_DIVISIONS;
    }
    if (rounds || !settings.expandable_segments) {
        add(lister, "roundup_power2_divisions", rounds ? NULL : "4", settings);
    }
}

SettingOptionVec setting_options(Arena *arena, const Replayer *replayer) {
    const Settings *recorded = &replayer->recording->settings;
    Lister lister = {arena, recorded_conf(arena, replayer->recording)};
    if (is_other_backend(recorded)) {
        return lister.options;
    }
    if (!recorded->expandable_segments && replayer->can_expand) {
        Settings settings = *recorded;
        settings.expandable_segments = true;
        add(&lister, "expandable_segments", "True", settings);
    }
    add_split_limits(&lister, recorded);
    add_rounding(&lister, recorded);
    return lister.options;
}
