/* Reads the `allocator_settings` dict. */
#ifndef SNAPVIZ_LOAD_SETTINGS_H
#define SNAPVIZ_LOAD_SETTINGS_H

#include "load/store.h"

/* Every setting as text, sorted by name, in the snapshot's arena. */
SettingVec settings_list(Store *store, Value dict);
AllocatorRules settings_rules(const Store *store, Value dict);

#endif
