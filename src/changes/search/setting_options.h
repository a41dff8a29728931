/* The allocator settings that are worth trying on a recording. */
#ifndef SNAPVIZ_CHANGES_SEARCH_SETTING_OPTIONS_H
#define SNAPVIZ_CHANGES_SEARCH_SETTING_OPTIONS_H

#include "changes/edit/replayer.h"

typedef struct {
    const char *key;
    const char *value; /* NULL to remove the key */
    const char *conf;  /* the recorded string with that one difference */
    Settings settings;
} SettingOption;

typedef VEC(SettingOption) SettingOptionVec;

SettingOptionVec setting_options(Arena *arena, const Replayer *replayer);
/* The recorded string, with whatever the snapshot shows to be set though the string lacks it. */
const char *recorded_conf(Arena *arena, const Recording *recording);

#endif
