/* Reads the `allocator_settings` dict. */
#ifndef SNAPVIZ_LOAD_SCHEMA_SETTINGS_H
#define SNAPVIZ_LOAD_SCHEMA_SETTINGS_H

#include "load/schema/store.h"

/* Every setting as text, sorted by name, in the snapshot's arena. */
SettingVec settings_list(Store *store, Value dict);
AllocatorRules settings_rules(const Store *store, Value dict);

#endif
